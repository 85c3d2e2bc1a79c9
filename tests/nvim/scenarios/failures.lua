local user = require("user")

local function key(keys)
  return function()
    user.press(keys)
  end
end

vim.cmd("edit +8 retry.py")
local code = vim.api.nvim_get_current_buf()
user.same(user.answer_to("Footnote ask why three? see @docs/colours.md").status, "failed")
user.holds(user.screen(), "ANTHROPIC_API_KEY")
user.holds(user.screen(), "[Retry] [Check the set-up]")

-- The prompt holds the question that failed, and it keeps its code.
vim.ui.input = function(options, confirm)
  confirm(options.default)
end
user.same(user.answer_to(key("a")).question, "why three? see @docs/colours.md")
user.same(vim.fn.getline(1, 2), { "why three? see @docs/colours.md", "retry.py" })
user.same(select(2, user.screen():gsub("why three", "")), 1)

vim.fn.appendbufline(code, 0, vim.fn["repeat"]({ "import os" }, 40))
vim.fn.search("Retry")
user.same(user.answer_to(key("<CR>")).status, "failed")

-- A formatter replaces every line, so the code has to be found by its text.
local lines = vim.api.nvim_buf_get_lines(code, 0, -1, false)
vim.api.nvim_buf_set_lines(code, 0, -1, false, { "x = 1" })
user.holds(user.answer_to(key("r")).error, "is gone")
vim.api.nvim_buf_set_lines(code, 0, -1, false, vim.list_extend({ "", "" }, lines))
user.holds(user.answer_to(key("r")).error, "ANTHROPIC_API_KEY")

local models = user.pick("Footnote model", "claude-opus-5-5")
user.holds(table.concat(models, "\n"), "claude-sonnet-5-5 (default)  $")
local answer = user.answer_to(key("r"))
user.same({ answer.markdown, answer.anchor.label }, { "At last.", "retry.py:48-53" })
assert(vim.iter(answer.passages):any(function(passage)
  return passage.path == "docs/colours.md"
end))
user.holds(user.screen(), "claude-opus-5-5 · ")
assert(not user.screen():find("Retry"), user.screen())

-- The warning is on the window's edge, however long the answer is. The model was for one question.
local cut = user.answer_to("Footnote followup and more?")
user.same({ cut.status, cut.model }, { "partial", "claude-sonnet-5-5" })
user.holds(vim.wo.winbar, "Incomplete. r retries")
