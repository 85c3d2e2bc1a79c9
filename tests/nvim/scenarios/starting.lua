local user = require("user")

local function roots()
  user.settle()
  return vim.tbl_map(function(client)
    return vim.fs.basename(client.root_dir)
  end, vim.lsp.get_clients({ _uninitialized = true }))
end

for _, file in ipairs({ "loose.py", "repository/.git/COMMIT_EDITMSG", "repository/git-rebase-todo" }) do
  vim.cmd.edit(file)
  user.same(roots(), {})
end

vim.g.footnote = { cmd = { "no-such-program" } }
vim.cmd.edit("repository/first.py")
user.same({ roots(), user.messages }, { {}, {} })
vim.cmd("Footnote status")
user.is_told("`no-such-program` was not found")

vim.g.footnote = { cmd = { vim.v.progpath, "--clean", "--headless", "+quit" }, split = "sideways" }
vim.cmd("Footnote status")
user.is_told("The server stopped.")
user.is_told("vim.g.footnote.split must be one of")

vim.g.footnote = nil
vim.cmd.edit("repository/no_file_type")
user.attached()
user.same(roots(), { "repository" })
user.same(#vim.lsp.get_clients({ bufnr = vim.fn.bufnr("first.py") }), 1)

-- With no answer to show, K does what it did without the plugin.
vim.api.nvim_create_user_command("Lookup", "let g:word = <q-args>", { nargs = 1 })
vim.o.keywordprg = ":Lookup"
user.press("K")
user.wait("the keyword's lookup", function()
  user.press("") -- A script has no main loop to type the keys that the plugin queues.
  return vim.g.word == "word"
end)

vim.cmd.edit("loose.py")
local answer = user.answer_to("Footnote ask what is this?")
user.same({ answer.references[1].path, answer.model }, { "loose.py", nil })
user.holds(user.screen(), "Claude was not asked")
user.same(roots(), { "repository", "workspace" })
