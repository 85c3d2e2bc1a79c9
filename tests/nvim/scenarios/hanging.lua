local user = require("user")

vim.g.footnote = { cmd = { vim.env.PYTHON, "-c", "import sys; sys.stdin.read()" } }
vim.cmd("Footnote status")
user.is_told("If it hangs, use :Footnote restart.")
vim.g.footnote = nil
vim.cmd("Footnote restart")
user.is_told("The server stopped.")
vim.cmd("Footnote reindex")
user.is_told("3 files indexed.")
vim.cmd("Footnote status")
user.is_told("Skipped logo.png: binary")
