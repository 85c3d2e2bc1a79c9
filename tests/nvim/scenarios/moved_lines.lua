local user = require("user")

local DELAY_FOR = {
  "def delay_for(attempt):",
  '    """Exponential backoff, in seconds."""',
  "    return min(2**attempt, LIMIT)",
}

vim.cmd("edit retry.py")
user.answer_to("5,11Footnote ask how does `a[0]` wait?")
user.holds(user.screen(), "| `delay_for` | The pause[^1] |")
user.holds(user.screen(), "It tries thrice[^2], and then")
user.holds(user.screen(), "> As in:\n```lua\nlocal x = a[1]\n```")
local quoted = vim.inspect_pos(0, vim.fn.search("^local x") - 1, 0).extmarks
assert(vim.iter(quoted):any(function(extmark)
  return extmark.opts.hl_group == "@keyword.lua"
end))
user.same(user.lines_behind("The pause"), { "backoff.py", 6, DELAY_FOR })

-- The hover is on the definition, not the blank line, and has no backslashes to show.
vim.cmd("edit retry.py")
local hover = user.hover(6)
user.holds(hover, "- Step 9 reads `a[9]` in `pkg/__init__.py`.")
assert(not hover:find("\\"), hover)

-- While an answer streams, the server has stored nothing of it.
vim.cmd("8 | Footnote ask and then?")
user.sees("So far.")
user.holds(user.screen(), "nowhere.py (failed)")
local backoff = vim.fn.bufnr("backoff.py")
local whole = vim.fn.readfile("backoff.py")
vim.fn.appendbufline(backoff, 0, { "# one", "# two" })
user.same(user.lines_behind("It doubles"), { "backoff.py", 8, DELAY_FOR })
user.to_answer()
user.same(user.follow("retry.py"), { "retry.py", 8 })

-- All that was sent is listed after a stop, with what the tools read.
user.to_answer()
user.press("<C-c>")
user.sees("retry.py:6-11\n›")
vim.fn.search("Sent")
user.press("<CR>")
user.holds(user.screen(), "  docs/colours.md:1-3")
vim.fn.appendbufline(backoff, 0, "# three")
user.same(user.lines_behind("  backoff.py:1-8"), { "backoff.py", 4, whole })

-- A stopped answer does not take the place of a complete one.
vim.cmd("edit retry.py")
user.holds(user.hover(6), "How it waits")

vim.api.nvim_buf_set_lines(backoff, 3, 11, false, { "class Other:", "    a = 1", "    b = 2" })
for link, cited in pairs({ ["It doubles"] = DELAY_FOR, ["  backoff.py:1-8"] = whole }) do
  user.to_answer()
  user.same(user.follow(link), { "backoff.py (as cited)", 1 })
  user.same({ vim.fn.getline(1, "$"), vim.bo.modifiable }, { cited, false })
end
user.is_told("is gone. This is the text as it was cited.")
user.same(#vim.api.nvim_list_wins(), 2)

-- A second K enters the preview, where it scrolls.
user.to_answer()
vim.fn.search("It doubles")
user.press("KK")
user.same({ vim.fn.getline(1, "$"), vim.wo.wrap }, { DELAY_FOR, false })
