local user = require("user")

vim.o.modeline, vim.o.modelineexpr = true, true
local question = "%{execute('let g:ran = 1')} hazard"
local answer = user.answer_to("Footnote ask " .. question)
user.holds(user.screen(), "vim: set textwidth=17")
vim.cmd("doautocmd BufWinEnter | redraw!")
user.same(vim.bo.textwidth, 0)

-- Only the real footnote can be followed, and not its look-alike in code.
assert(vim.fn.search([[\V`[^1]`]]) > 0)
user.press("K")
user.same(#vim.api.nvim_list_wins(), 2)
user.press("<Tab>K")
local preview = vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview)
user.holds(user.screen(preview), "hazard")
user.same(vim.bo[preview].modeline, false)

local cited = answer.references[1]
user.same(user.follow("Real."), { cited.path, cited.startLine })
user.holds(user.screen(), "hazard")
vim.cmd("Footnote references")
user.same(user.quickfix(question), { { cited.path, cited.startLine } })
vim.cmd("redraw!")
user.same(vim.g.ran, nil)
