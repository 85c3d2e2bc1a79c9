local user = require("user")

local function stored()
  return vim.tbl_map(function(row)
    return row:match("^%S+") .. (row:find("answering") and " answering" or "")
  end, user.pick("Footnote history", "no row"))
end

vim.cmd("edit +8 retry.py")
user.answer_to("Footnote! ask first?")
vim.cmd("Footnote followup more?")
user.sees("Beta runs.")
vim.cmd("Footnote! ask second?")
user.sees("Gamma runs.")
user.same(stored(), { "second? answering", "first? answering" })

-- Only the one in view stops, and the other shows the turn that is still streaming.
user.press("<C-c>")
user.sees("Stopped.")
user.pick("Footnote history", "first?")
user.sees("Beta runs.")
user.holds(user.screen(), "Alpha ends.")
user.holds(user.screen(), "Writing…")

-- Deleted while it streams, it does not come back when its answer is stored.
user.pick("Footnote delete", "first?")
user.is_told("Deleted.")
user.same(#vim.api.nvim_list_wins(), 1)
user.same(stored(), { "second?" })

-- The command also stops an explanation whose float has closed.
vim.cmd("Footnote explain")
user.sees("Delta runs.")
user.press("q")
user.same(user.answer_to("Footnote stop").status, "cancelled")

vim.cmd("Footnote explain")
user.press("q")
user.is_told("“Explain this code” failed: ")
