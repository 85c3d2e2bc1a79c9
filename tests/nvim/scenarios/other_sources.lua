local user = require("user")

vim.cmd("edit +5 notify.py")
user.answer_to("Footnote ask what does post do?")
user.holds(user.screen(), "[1] mailer.py:4-5 (Mailer 1.2)")
local post = { "def post(letter):", "    return letter.stamp" }
user.same(user.lines_behind("It stamps"), { "mailer.py", 4, post })
user.attached()
user.same(#vim.lsp.get_clients({ _uninitialized = true }), 1)

user.answer_to("Footnote! ask how is the churn rate worked out?")
user.holds(user.screen(), "(cell 2)")
local opened = user.lines_behind("It divides")
user.same({ opened[1], vim.tbl_map(vim.trim, opened[3]) }, {
  "churn.ipynb",
  { [["def churn_rate(rows):\n",]], [["    return rows.left / rows.all"]] },
})
user.to_answer()
user.press("KK")
user.same(vim.fn.getline(1, "$"), { "def churn_rate(rows):", "    return rows.left / rows.all" })
