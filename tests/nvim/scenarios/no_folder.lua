local user = require("user")

vim.fn.setline(1, { "def never_saved():", "    pass" })
local untitled = vim.api.nvim_get_current_buf()
user.same(user.answer_to("Footnote! ask what is never saved?").notices, {})
vim.fn.appendbufline(untitled, 0, { "", "" })
user.same(user.lines_behind("Here."), { "", 3, { "def never_saved():", "    pass" } })
user.same(user.messages, {})
