local user = require("user")

vim.cmd("edit retry.py")
user.attached()
vim.ui.input = function(_, confirm)
  confirm("typed at the prompt")
end
vim.keymap.set("x", "A", "<Plug>(footnote-ask)")
local selected = user.answer_to(function()
  user.press("7GVjA")
end)
user.same(selected.question, "typed at the prompt")
user.same({ selected.anchor.startLine, selected.anchor.endLine }, { 7, 8 })
user.press("<Tab><Tab>")
user.same(vim.fn.getline("."):sub(vim.fn.col(".")):sub(1, 4), "[^1]")
user.press("q")

user.answer_to("Footnote explain")
user.same(vim.api.nvim_win_get_config(0).relative, "win")
user.same(user.follow("[^1]")[1], "retry.py")
user.same(#vim.api.nvim_list_wins(), 1)

vim.fn.append(6, "    # ?? why three")
vim.cmd("7")
local from_comment = user.answer_to(function()
  user.code_action("Ask Claude: why three")
end)
user.same({ from_comment.question, vim.bo.filetype }, { "why three", "footnote" })
user.press("q")

vim.cmd("6")
user.code_action("Open the answer: why three")
user.sees("42 out")
user.press("q")

vim.cmd("Footnote related")
assert(vim.list_contains(vim.iter(user.quickfix("related code")):flatten():totable(), "backoff.py"))
vim.cmd("cclose | Footnote status")
user.is_told("retry.py: indexed")
vim.cmd("Footnote reindex")
user.is_told("3 files indexed.")
vim.cmd("Footnote nonsense")
user.is_told('no subcommand "nonsense"')
user.same(
  vim.fn.getcompletion("Footnote re", "cmdline"),
  { "references", "reindex", "related", "restart", "retry", "review" }
)
user.same(vim.fn.getcompletion("Footnote ask re", "cmdline"), {})

vim.cmd("enew")
vim.fn.setline(1, { "def never_saved():", "    pass" })
local unnamed = user.answer_to("Footnote ask what is this?")
user.holds(unnamed.references[1].text, "never_saved")
user.same(user.follow("[^1]"), { "", 1 })

vim.cmd("edit .env")
user.same(user.answer_to("Footnote ask what is this?").status, "failed")
user.holds(user.screen(), "excluded by")

vim.cmd("bwipeout footnote://answer | enew | file view://old/.env")
vim.fn.setline(1, "TOKEN=1")
user.holds(user.answer_to("Footnote ask what is this?").error, "excluded by")

vim.cmd("Footnote doctor")
user.sees("Claude")
user.same({ vim.fs.basename(vim.fn.bufname()), vim.bo.modifiable }, { "doctor", false })

vim.cmd("checkhealth footnote")
user.sees("Claude credentials were found")
user.holds(user.screen(), ":Footnote doctor")
assert(not user.screen():find("ERROR"), user.screen())
