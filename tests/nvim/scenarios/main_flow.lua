local user = require("user")

-- The server has not started yet, so the command has to wait for it.
vim.cmd("edit +8 retry.py")
local first = user.answer_to('Footnote ask how long | "between" tries in %?')
user.same(first.question, 'how long | "between" tries in %?')
user.same({ first.status, first.anchor.startLine, first.anchor.endLine }, { "complete", 6, 11 })
user.holds(user.screen(), "It doubles.[^1]")
user.holds(user.screen(), "[1] backoff.py:")
user.holds(user.screen(), "42 out, $0.0")
local answer_window, cited = vim.api.nvim_get_current_win(), first.references[1]
user.same(user.follow("It doubles"), { "backoff.py", cited.startLine })
user.holds(table.concat(vim.fn.getline(cited.startLine, cited.endLine), "\n"), "2**attempt")
user.same(#vim.api.nvim_list_wins(), 2)

-- An unsaved edit moves the reference.
user.attached()
vim.fn.append(0, { "# one", "# two" })
vim.api.nvim_set_current_win(answer_window)
user.same(user.follow("[1] backoff.py"), { "backoff.py", cited.startLine + 2 })
vim.cmd("Footnote references")
user.same(user.quickfix(first.question), { { "backoff.py", cited.startLine + 2 } })
vim.cmd("cclose")

-- A saved edit is in the follow-up, from the disk.
vim.api.nvim_set_current_win(vim.fn.bufwinid("backoff.py"))
vim.cmd([[%s/2\*\*/7**/ | write | edit retry.py | bdelete backoff.py]])
local second = user.answer_to("Footnote followup and the backoff now?")
user.same(second.conversation, first.conversation)
user.holds(second.references[1].text, "7**attempt")
user.holds(user.screen(), "It doubles.")
user.holds(user.screen(), "Sevenfold.")
user.holds(user.screen(), " for the conversation")

user.press("q")
local hover = user.hover(6)
user.holds(hover, "It doubles.")
user.holds(hover, "changed since")

-- Text shows while Claude is still writing, and stopping keeps it.
vim.cmd("Footnote! ask anything else?")
user.sees("So far.")
user.holds(user.screen(), "Writing…")
user.press("<C-c>")
user.sees("Stopped.")
user.holds(user.screen(), "So far.")

vim.cmd("Footnote restart")
user.pick("Footnote history", "how long")
user.sees("Sevenfold.")
vim.cmd("edit")
user.holds(user.screen(), "Sevenfold.")
