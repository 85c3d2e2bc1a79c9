-- :Footnote and its subcommands.
local Conversation = require("footnote.conversation")
local View = require("footnote.view")
local buffers = require("footnote.buffers")
local places = require("footnote.places")
local server = require("footnote.server")
local text = require("footnote.text")

local M = {}

local split, float = View.new(false), View.new(true)
---@type footnote.View The one that was used last.
local latest = split

---What a subcommand was given.
---@class footnote.Given
---@field words string
---@field root string
---@field has_range? boolean
---@field buffer? integer With `code`.
---@field code table The `uri` and `range` that it is about. Empty for the workspace.

---@type table<string, fun(given: footnote.Given)>
local subcommands = {}

local function with_words(given, prompt, use)
  if given.words ~= "" then
    return use(given.words)
  end
  vim.ui.input({ prompt = prompt }, function(typed)
    if typed and typed:find("%S") then
      use(typed)
    end
  end)
end

local function show(view, conversation)
  if view.conversation and view.conversation ~= conversation then
    view.conversation:stop()
  end
  float:close()
  if view == split and float.conversation == conversation then
    float.conversation = nil
  end
  latest = view
  view:show(conversation)
end

local function begin(view, given, argument)
  local conversation = Conversation.new(given.root)
  conversation:ask(vim.tbl_extend("force", given.code, argument), given.buffer)
  show(view, conversation)
end

local function reopen(root, id)
  Conversation.load(root, id, function(conversation)
    show(split, conversation)
  end)
end

---The conversation under the cursor, else the last one used, else the last one stored.
---@param use fun(conversation: footnote.Conversation)
local function with_conversation(given, use)
  local view = split:window() == vim.api.nvim_get_current_win() and split or latest
  if view.conversation then
    return use(view.conversation)
  end
  server.request(given.root, "history", {}, {
    on_result = function(result)
      if #result.conversations == 0 then
        return text.notify("Nothing has been asked here yet. Try :Footnote ask.", "WARN")
      end
      Conversation.load(given.root, result.conversations[1].id, use)
    end,
  })
end

local function list_passages(given, name, argument, title)
  server.request(given.root, name, argument, {
    buffer = name == "related" and given.buffer or nil,
    on_result = function(found)
      if #found.passages > 0 then
        places.quickfix(title, found.passages)
      else
        table.insert(found.notices, 1, "Nothing was found.")
      end
      if #found.notices > 0 then
        text.notify(table.concat(found.notices, " "), "WARN")
      end
    end,
  })
end

local function needs_code(given)
  if not given.buffer then
    text.notify("Put the cursor in some code first.", "WARN")
  end
  return given.buffer
end

function subcommands.ask(given)
  with_words(
    given,
    given.buffer and "Ask about this code: " or "Ask about the workspace: ",
    function(question)
      begin(split, given, { question = question })
    end
  )
end

function subcommands.explain(given)
  if needs_code(given) then
    begin(float, given, { explain = true, question = given.words ~= "" and given.words or nil })
  end
end

function subcommands.followup(given)
  with_conversation(given, function(conversation)
    if conversation:is_streaming() then
      return text.notify("Claude is still answering. Wait, or use :Footnote stop.", "WARN")
    end
    with_words(given, "Follow up: ", function(question)
      local code = given.has_range and given.code or {}
      conversation:ask(
        vim.tbl_extend("force", code, { question = question }),
        code.uri and given.buffer
      )
      show(split, conversation)
    end)
  end)
end

function subcommands.stop()
  for _, view in ipairs({ split, float }) do
    if view.conversation then
      view.conversation:stop()
    end
  end
end

function subcommands.open(given)
  with_conversation(given, function(conversation)
    conversation:refresh(function()
      show(split, conversation)
    end)
  end)
end

function subcommands.references(given)
  with_conversation(given, function(conversation)
    conversation:refresh(function()
      local answer = conversation.answers[#conversation.answers]
      if #answer.references == 0 then
        return text.notify("The last answer has no references.", "WARN")
      end
      float:close()
      places.quickfix(answer.question, answer.references)
    end)
  end)
end

function subcommands.search(given)
  with_words(given, "Search: ", function(query)
    list_passages(given, "search", { query = query, limit = 20 }, query)
  end)
end

function subcommands.related(given)
  if needs_code(given) then
    list_passages(given, "related", given.code, "related code")
  end
end

---@param use fun(id: string)
local function pick_conversation(given, prompt, use)
  server.request(given.root, "history", {}, {
    on_result = function(result)
      if #result.conversations == 0 then
        return text.notify("Nothing has been asked here yet.", "WARN")
      end
      vim.ui.select(result.conversations, {
        prompt = prompt,
        format_item = function(item)
          local title, count = text.one_line(item.title), text.count(item.answerCount, "answer")
          local about = item.about and text.one_line(item.about) .. ", " or ""
          return ("%s  (%s%s, %s)"):format(title, about, count, item.updatedAt:sub(1, 10))
        end,
      }, function(item)
        return item and use(item.id)
      end)
    end,
  })
end

function subcommands.history(given)
  pick_conversation(given, "Open a conversation", function(id)
    reopen(given.root, id)
  end)
end

function subcommands.delete(given)
  pick_conversation(given, "Delete a conversation, for good", function(id)
    for _, view in ipairs({ split, float }) do
      if view.conversation and view.conversation.id == id then
        view.conversation:stop()
        view:close()
        view.conversation = nil
      end
    end
    server.request(given.root, "deleteConversation", { conversation = id }, {
      on_result = function()
        text.notify("Deleted.")
      end,
    })
  end)
end

local function show_status(given, name, argument)
  server.request(given.root, name, argument, {
    on_result = function(status)
      vim.notify(table.concat(require("footnote.health").describe(status), "\n"))
    end,
  })
end

function subcommands.status(given)
  local uri = given.code.uri
  show_status(given, "status", { uri = uri and uri:find("^file:") and uri or nil })
end

function subcommands.reindex(given)
  server.request(given.root, "reindex", {}, {
    on_result = function(status)
      text.notify(text.count(status.files, "file") .. " indexed.")
    end,
  })
end

function subcommands.voyage(given)
  if given.words ~= "on" and given.words ~= "off" then
    return text.notify("Use :Footnote voyage on, or :Footnote voyage off.", "ERROR")
  end
  -- "on" leaves the choice to the server's prompt, which shows the price.
  show_status(given, "consent", given.words == "off" and { allow = false } or {})
end

function subcommands.restart(given)
  server.restart(given.root)
end

---@param call vim.api.keyset.create_user_command.command_args
function M.run(call)
  local name, words = call.args:match("^%s*(%S*)%s*(.-)%s*$")
  local subcommand = subcommands[name == "" and "ask" or name]
  if not subcommand then
    local known = table.concat(M.complete("Footnote "), ", ")
    return text.notify(("There is no subcommand %q. Try one of: %s."):format(name, known), "ERROR")
  end
  local buffer = vim.api.nvim_get_current_buf()
  local given =
    { words = words, root = server.root_of(buffer), code = {}, has_range = call.range > 0 }
  local is_code = vim.bo.buftype == "" and (vim.fn.line("$") > 1 or vim.fn.getline(1) ~= "")
  if given.has_range or is_code and not call.bang then
    local start = { line = call.line1 - 1, character = 0 }
    local stop = given.has_range and { line = call.line2, character = 0 } or start
    given.buffer = buffer
    given.code = { uri = buffers.uri_of(buffer), range = { start = start, ["end"] = stop } }
  end
  subcommand(given)
end

---The server's code actions open in the plugin's own windows.
function M.from_code_action(name, argument, buffer)
  local root, code = server.root_of(buffer), { uri = argument.uri, range = argument.range }
  if name == "show" then
    return reopen(root, argument.conversation)
  end
  subcommands[name]({ words = argument.question or "", root = root, buffer = buffer, code = code })
end

---@param line string The command line, up to the cursor.
---@return string[]
function M.complete(line)
  local typed = line:match("Foo%a*!?%s+(.*)") or ""
  local choices = typed:find("^voyage%s") and { "on", "off" }
    or typed:find("%s") and {}
    or vim.tbl_keys(subcommands)
  table.sort(choices)
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, typed:match("%S*$"))
  end, choices)
end

return M
