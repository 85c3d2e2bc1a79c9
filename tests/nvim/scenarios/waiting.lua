local user = require("user")

vim.cmd("Footnote! ask anything?")
user.wait("the time so far", function()
  return vim.fn.getline("$"):find("%d s")
end)
vim.fn.writefile({}, vim.env.SEEN)
user.sees("Writing…")
user.same(vim.fn.getline(1, 3), { "anything?", "", "Here." })
