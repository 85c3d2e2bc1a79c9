local user = require("user")

local ALLOW, STOP = ":Footnote voyage on", ":Footnote voyage off"

local function shown(command)
  user.messages = {}
  vim.cmd(command)
  user.is_told("Voyage: ")
  local message = user.messages[#user.messages]
  return { message:match("Voyage: (%a+)"), message:find(ALLOW) ~= nil, message:find(STOP) ~= nil }
end

local choice, prompt = 2, nil
vim.lsp.handlers["window/showMessageRequest"] = function(_, request)
  prompt = request.message
  return request.actions[choice]
end
local function until_it_is(state)
  user.wait(state, function()
    return vim.tbl_get(require("footnote.server").status_of(0) or {}, "voyage", "state") == state
  end)
end

vim.cmd("edit retry.py")
until_it_is("declined")
user.holds(prompt, "$0.01")
user.same(shown("Footnote status"), { "Declined", true, false })
choice = 1
shown("Footnote voyage on")
until_it_is("ready")
user.same(shown("Footnote voyage"), { "Up", false, true })
user.same(shown("Footnote voyage off"), { "Withdrawn", true, false })
