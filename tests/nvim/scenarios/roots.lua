local user = require("user")

local prompts = {}
vim.ui.input = function(options, confirm)
  table.insert(prompts, options.prompt)
  confirm("which colour?")
end

vim.cmd("edit red/app/shared.py | edit blue/app/shared.py")
user.attached()
for _, team in ipairs({ "red", "blue" }) do
  vim.cmd(("only | edit %s/app/shared.py"):format(team))
  user.answer_to("Footnote! ask")
  user.holds(prompts[#prompts], team .. "/app: ")
  user.holds(vim.fn.getline(2), team .. "/app")
  user.same(user.lines_behind("[^1]"), { "shared.py", 1, { ("colour = '%s'"):format(team) } })
end

-- A follow-up belongs to this root's conversation, not to the last one used.
vim.cmd("only | edit red/app/shared.py")
user.same(user.answer_to("Footnote followup more?").conversation, user.answers[1].conversation)
