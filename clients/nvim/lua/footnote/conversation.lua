-- One conversation with Claude, whether or not a window shows it.
local server = require("footnote.server")
local text = require("footnote.text")

---A question with all that goes with it, so that it can be asked again.
---@class footnote.Request
---@field argument table For `footnote.ask`, without the code.
---@field code? footnote.Mark
---@field title? string Shown until the server has put the question in words.

---@class footnote.Conversation
---@field root string
---@field id? string
---@field answers footnote.Answer[] An answer that changes is replaced by a new table.
---@field request? footnote.Request The latest.
---@field on_change fun()
---@field private call? footnote.Call
local Conversation = {}
Conversation.__index = Conversation

---@type table<footnote.Conversation, true> A view or a request in flight keeps each one here.
local live = setmetatable({}, { __mode = "k" })

---@return footnote.Conversation
function Conversation.new(root, id)
  local self = { root = root, id = id, answers = {}, on_change = function() end }
  live[self] = true
  return setmetatable(self, Conversation)
end

---@return footnote.Conversation # The only one with this id. It may have no answers yet.
function Conversation.get(root, id)
  return vim.iter(vim.tbl_keys(live)):find(function(conversation)
    return conversation.id == id
  end) or Conversation.new(root, id)
end

---@return footnote.Conversation[]
function Conversation.streaming()
  return vim.tbl_filter(Conversation.is_streaming, vim.tbl_keys(live))
end

---@param use fun(conversation: footnote.Conversation)
function Conversation.load(root, id, use)
  local conversation = Conversation.get(root, id)
  conversation:refresh(function(error)
    if not conversation:last() then
      return text.notify(error or "That conversation has been deleted.", "ERROR")
    end
    use(conversation)
  end)
end

---@return footnote.Answer?
function Conversation:last()
  return self.answers[#self.answers]
end

function Conversation:is_streaming()
  return self:last() ~= nil and self:last().status == "streaming"
end

---@return footnote.Request? # The latest, if it failed. The server stores nothing of it.
function Conversation:failure()
  return self:last() and self:last().status == "failed" and self.request or nil
end

---Change the latest answer.
---@private
function Conversation:update(fields)
  self.answers[#self.answers] = vim.tbl_extend("force", self:last(), fields)
  self.on_change()
  if not self:is_streaming() then
    local event = { pattern = "FootnoteAnswer", data = self:last(), modeline = false }
    vim.api.nvim_exec_autocmds("User", event)
  end
end

---@private
function Conversation:receive(event)
  local answer = self:last()
  self.id = event.conversation
  answer.references[#answer.references + 1] = event.reference
  answer.steps[#answer.steps + 1] = event.step
  vim.list_extend(answer.passages, event.passages or {})
  self:update({
    markdown = answer.markdown .. (event.kind == "text" and event.text or ""),
    waiting = event.kind == "waiting" and event.text,
  })
end

---It takes the place of a question that failed.
---@param request footnote.Request
function Conversation:ask(request)
  local id, id_before = vim.text.hexencode(vim.uv.random(12)):lower(), self.id
  self.answers[#self.answers + (self:failure() and 0 or 1)] = {
    id = id,
    question = request.argument.question or request.title,
    about = request.code and request.code.name,
    status = "streaming",
    markdown = "",
    references = {},
    passages = {},
    steps = {},
  }
  self.request = request
  self.on_change()

  local function unless_stopped(step)
    return function(...)
      return self:is_streaming() and self:last().id == id and step(...)
    end
  end
  local fail = unless_stopped(function(message)
    self.id = id_before
    self:update({ status = "failed", error = message })
  end)
  local send = unless_stopped(function(place)
    if place and place.gone then
      return fail("The code that this was about is gone. Select the code to ask about.")
    end
    local own = { id = id, conversation = self.id }
    local code = place and request.code:argument(place) or {}
    self.call =
      server.request(self.root, "ask", vim.tbl_extend("keep", own, code, request.argument), {
        buffer = request.code and request.code.buffer,
        on_error = fail,
        on_event = function(event)
          self:receive(event)
        end,
        on_result = function(answer)
          self.id = answer.conversation
          self:update(vim.tbl_extend("force", answer, { waiting = false }))
        end,
      })
  end)
  self:settle(function()
    if request.code then
      return request.code:find(self.root, send, fail)
    end
    send()
  end)
end

---End the request in flight. `done` runs once the server has stored what there is of its answer.
---@private
function Conversation:settle(done)
  if self.call then
    return self.call.cancel(done)
  end
  done()
end

function Conversation:stop()
  if self:is_streaming() then
    self:update({ status = "cancelled" })
    self:settle(function()
      self:refresh(function() end)
    end)
  end
end

---@param done fun()
function Conversation:delete(done)
  self:stop()
  -- An answer that was stored afterwards would bring the conversation back.
  self:settle(function()
    live[self] = nil
    server.request(
      self.root,
      "deleteConversation",
      { conversation = self.id },
      { on_result = done }
    )
  end)
end

---Fetch the stored answers, whose references have followed their code. `done` runs regardless.
---@param done fun(error?: string)
function Conversation:refresh(done)
  if not self.id then
    return done()
  end
  server.request(self.root, "history", { conversation = self.id }, {
    on_error = done,
    on_result = function(result)
      local last, at = self:last(), #result.answers + 1
      for index, answer in ipairs(result.answers) do
        answer.is_located = true
        at = last and answer.id == last.id and index or at
      end
      -- The latest may not be stored yet, or ever.
      if self:is_streaming() or at > #result.answers then
        result.answers[at] = last
      end
      self.answers = result.answers
      self.on_change()
      done()
    end,
  })
end

return Conversation
