local user = require("user")

local commit = vim.env.CAPPED:sub(1, 7)

vim.cmd("edit +8 backoff.py")
user.attached()
user.answer_to(function()
  user.code_action("Why is this here?")
end)
user.press("q")
user.same(user.answer_to("Footnote why").question, "Why is this here?")
user.holds(user.screen(), "[1] " .. commit .. " Cap the wait (Test, ")
local opened = user.lines_behind("For the gateway")
user.same({ opened[1], vim.bo.modifiable }, { commit .. ".diff", false })
user.same(vim.trim(opened[3][#opened[3]]), "The gateway hangs up.")
user.holds(user.screen(), "+    return min(2**attempt, LIMIT)")

vim.cmd("Footnote references")
user.same(user.quickfix("Why is this here?"), { { opened[1], opened[2] }, { "backoff.py", 6 } })
user.holds(vim.fn.getline(1), commit .. " Cap the wait")
vim.cmd("cclose")

user.to_answer()
user.press("gy")
user.is_told("Copied as Markdown")
local page = "https://github.com/acme/shop/"
user.holds(vim.fn.getreg('"'), page .. "commit/" .. vim.env.CAPPED)
user.holds(vim.fn.getreg('"'), page .. "blob/" .. vim.env.CAPPED .. "/backoff.py#L6-L8")

user.same(user.answer_to("Footnote review").status, "failed")
user.press("q")

-- The change is not even saved.
vim.cmd("edit retry.py | %s/range(3)/range(300)/")
user.attached()
user.answer_to(function()
  user.code_action("Review my changes")
end)
user.same(user.answer_to("Footnote review HEAD").question, "Review my changes.")
local changed = user.lines_behind("Too many tries")
user.same(
  { changed[1], changed[3][8 - changed[2]] },
  { "retry.py", "    for attempt in range(300):" }
)
