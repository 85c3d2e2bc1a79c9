-- :Footnote, and the code actions that stand for its subcommands.
local Conversation = require("footnote.conversation")
local buffers = require("footnote.buffers")
local mentions = require("footnote.mentions")
local server = require("footnote.server")
local text = require("footnote.text")
local views = require("footnote.views")

local M = {}

---What a subcommand was given.
---@class footnote.Given
---@field words string
---@field root string
---@field has_range? boolean
---@field buffer? integer The code that it is about, with `range`. Nil for the workspace.
---@field range? lsp.Range
---@field diagnostics? lsp.Diagnostic[] Those that a code action chose.
---@field is_worded? boolean The words are not typed, so an `@` in them adds nothing.
---@field output? { name: string, text: string } In a terminal or the quickfix list.

---@type table<string, fun(given: footnote.Given)>
local subcommands = vim.tbl_extend(
  "error",
  require("footnote.commands.asking"),
  require("footnote.commands.finding"),
  require("footnote.commands.history"),
  require("footnote.commands.upkeep")
)

---@param call vim.api.keyset.create_user_command.command_args
function M.run(call)
  local name, words = call.args:match("^%s*(%S*)%s*(.-)%s*$")
  local subcommand = subcommands[name == "" and "ask" or name]
  if not subcommand then
    local known = table.concat(M.complete("", "Footnote "), ", ")
    return text.notify(("There is no subcommand %q. Try one of: %s."):format(name, known), "ERROR")
  end
  local buffer = vim.api.nvim_get_current_buf()
  local given = { words = words, root = server.root_of(buffer), has_range = call.range > 0 }
  local is_code = vim.bo.buftype == "" and (vim.fn.line("$") > 1 or vim.fn.getline(1) ~= "")
  if buffers.is_output(buffer) then
    given.output = buffers.output(given.has_range and call.line1, given.has_range and call.line2)
  elseif given.has_range or is_code and not call.bang then
    local start = { line = math.max(call.line1 - 1, 0), character = 0 }
    local stop = given.has_range and { line = call.line2, character = 0 } or start
    given.buffer, given.range = buffer, { start = start, ["end"] = stop }
  end
  subcommand(given)
end

---The server's code actions open in the plugin's own windows.
function M.from_code_action(name, argument, buffer)
  local root = server.root_of(buffer)
  if name == "show" then
    return Conversation.load(root, argument.conversation, function(conversation)
      views.show(views.split, conversation)
    end)
  end
  subcommands[argument.why and "why" or argument.review and "review" or name]({
    words = argument.question or "",
    root = root,
    buffer = argument.uri and buffer,
    range = argument.range,
    diagnostics = argument.diagnostics,
    is_worded = true,
  })
end

---@param word string The one being typed.
---@param line string The command line, up to the cursor.
---@return string[]
function M.complete(word, line)
  local typed = line:match("Foo%a*!?%s+(.*)") or ""
  if typed:find("%s") and not typed:find("^voyage%s") then
    return mentions.complete(word)
  end
  local choices = typed:find("%s") and { "on", "off" } or vim.tbl_keys(subcommands)
  table.sort(choices)
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, word)
  end, choices)
end

return M
