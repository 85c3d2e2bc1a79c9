local user = require("user")

vim.cmd("edit retry.py")
user.attached()
vim.diagnostic.set(vim.api.nvim_create_namespace("linter"), 0, {
  { lnum = 9, col = 8, message = "a hint", severity = vim.diagnostic.severity.HINT },
  { lnum = 9, col = 22, message = "undefined name @0", source = "lint", code = 821 },
  { lnum = 0, col = 0, message = "far away" },
})
vim.cmd("7 | Footnote error")
user.is_told("There is no diagnostic here.")

local worded = "Explain this error, and how to fix it: undefined name @0"
user.same(user.answer_to("10 | Footnote error").question, worded)
local shown = user.lines_behind("It is unset")
user.same({ shown[1], vim.bo.modifiable }, { "diagnostics", false })
user.holds(shown[3][1], "retry.py:10:23")

vim.cmd("buffer retry.py | 10")
local from_action = user.answer_to(function()
  user.code_action("Explain this error: undefined name @0")
end)
user.same(from_action.question, worded)
user.press("q")
user.answer_to("Footnote ask is this right?")
user.press("q")

user.same(vim.fn.getcompletion("Footnote ask see @colo", "cmdline"), { "@docs/colours.md" })
user.same(vim.fn.getcompletion("Footnote ask @two", "cmdline"), { [[@docs/two\ words.md]] })
vim.cmd("Footnote ask what is @0?")
user.is_told("The register 0 is empty.")
vim.fn.setreg('"', "starting\nOSError: No space left on device\n")
local files = [[@docs/colours.md, @docs/two\ words.md and @backoff.py:3, or @property?]]
local log = user.answer_to('Footnote! ask why @"? ' .. files)
user.same(log.question, "why the yanked text? " .. files)
user.same(user.lines_behind("Mauve"), { "two words.md", 1, { "Mauve." } })
user.to_answer()
user.same(user.lines_behind("The disk filled"), {
  "yanked text",
  1,
  { "starting", "OSError: No space left on device" },
})

-- The terminal breaks the long path over several lines.
vim.cmd("only | enew")
local program = [[print("not selected\n" + "deep/" * 30 + "retry.py\nTimeoutError")]]
vim.fn.jobstart({ vim.env.PYTHON, "-c", program }, { term = true })
user.sees("TimeoutError")
local terminal = user.answer_to("2,/TimeoutError/Footnote error")
user.same(terminal.references[1].label, "terminal:1-2")
