-- The subcommands for what has been asked.
local Conversation = require("footnote.conversation")
local places = require("footnote.places")
local server = require("footnote.server")
local text = require("footnote.text")
local views = require("footnote.views")

local M = {}

---@param use fun(conversation: footnote.Conversation)
local function with_fresh(given, use)
  views.with_conversation(given.root, function(conversation)
    conversation:refresh(function()
      use(conversation)
    end)
  end)
end

local function show(conversation)
  views.show(views.split, conversation)
end

function M.open(given)
  with_fresh(given, show)
end

function M.references(given)
  with_fresh(given, function(conversation)
    local answer = assert(conversation:last())
    if #answer.references == 0 then
      return text.notify("The last answer has no references.", "WARN")
    end
    views.float:close()
    local source = { root = conversation.root, id = answer.id, is_located = answer.is_located }
    places.quickfix(answer.question, answer.references, source)
  end)
end

function M.copy(given)
  local under_cursor = views.entered() and views.entered():answer()
  views.with_conversation(given.root, function(conversation)
    local answer = under_cursor or assert(conversation:last())
    if answer.status == "streaming" or answer.status == "failed" then
      return text.notify("There is no answer to copy yet.", "WARN")
    end
    server.request(conversation.root, "markdown", { id = answer.id }, {
      on_result = function(shared)
        local has_clipboard = vim.fn.has("clipboard") == 1
        for _, register in ipairs({ '"', has_clipboard and "+" or nil }) do
          vim.fn.setreg(register, shared.markdown, "l")
        end
        local where = has_clipboard and "the clipboard" or "the unnamed register"
        local said = ("Copied as Markdown, to %s."):format(where)
        text.notify(table.concat({ said, unpack(shared.notices) }, " "))
      end,
    })
  end)
end

local function describe(item)
  local details = { item.about and text.one_line(item.about) }
  table.insert(details, item.is_streaming and "answering" or text.count(item.answerCount, "answer"))
  details[#details + 1] = item.updatedAt and item.updatedAt:sub(1, 10)
  return ("%s  (%s)"):format(text.one_line(item.title), table.concat(details, ", "))
end

---@param use fun(id: string)
local function pick(given, prompt, use)
  server.request(given.root, "history", {}, {
    on_result = function(result)
      local items = result.conversations
      for _, busy in ipairs(Conversation.streaming()) do
        local item = vim.iter(items):find(function(stored)
          return stored.id == busy.id
        end)
        if item then
          item.is_streaming = true
        elseif busy.id and busy.root == given.root then -- It is stored once its first answer ends.
          table.insert(
            items,
            1,
            { id = busy.id, title = busy:last().question, is_streaming = true }
          )
        end
      end
      if #items == 0 then
        return text.notify("Nothing has been asked here yet.", "WARN")
      end
      local options = { prompt = prompt:format(text.folder(given.root)), format_item = describe }
      vim.ui.select(items, options, function(item)
        return item and use(item.id)
      end)
    end,
  })
end

function M.history(given)
  pick(given, "Open a conversation about %s", function(id)
    Conversation.load(given.root, id, show)
  end)
end

function M.delete(given)
  pick(given, "Delete a conversation about %s, for good", function(id)
    local conversation = Conversation.get(given.root, id)
    views.forget(conversation)
    conversation:delete(function()
      text.notify("Deleted.")
    end)
  end)
end

return M
