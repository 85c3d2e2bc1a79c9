local user = require("user")

local function first_found(query)
  vim.cmd("cclose | Footnote search " .. query)
  return user.quickfix(query)[1]
end

vim.cmd("edit docs/colours.md | edit backoff.py | edit retry.py")
user.attached()
vim.cmd("Footnote search exponential backoff")
user.same(first_found("teal colours"), { "colours.md", 1 })
user.same(vim.fn.getqflist({ nr = "$" }).nr, 1)

-- Hidden buffers, which Neovim itself would leave as they were, after something like a checkout.
vim.fn.delete("docs/colours.md")
vim.fn.writefile({ "def mauve_palette():", "    pass" }, "backoff.py")
user.same(first_found("mauve palette, teal colours"), { "backoff.py", 1 })
assert(not vim.inspect(user.quickfix("mauve palette, teal colours")):find("colours.md"))
