-- One conversation with Claude: its answers, and the one that is streaming.
local server = require("footnote.server")
local text = require("footnote.text")

---@class footnote.Conversation
---@field root string
---@field id? string
---@field answers footnote.Answer[] An answer that changes is replaced by a new table.
---@field on_change fun()
---@field private call? footnote.Call
local Conversation = {}
Conversation.__index = Conversation

---@return footnote.Conversation
function Conversation.new(root, id)
  return setmetatable(
    { root = root, id = id, answers = {}, on_change = function() end },
    Conversation
  )
end

---@param use fun(conversation: footnote.Conversation)
function Conversation.load(root, id, use)
  local conversation = Conversation.new(root, id)
  conversation:refresh(function(error)
    if #conversation.answers == 0 then
      return text.notify(error or "That conversation has been deleted.", "ERROR")
    end
    use(conversation)
  end)
end

function Conversation:is_streaming()
  return #self.answers > 0 and self.answers[#self.answers].status == "streaming"
end

---Change the latest answer.
function Conversation:update(fields)
  self.answers[#self.answers] = vim.tbl_extend("force", self.answers[#self.answers], fields)
  self.on_change()
  if not self:is_streaming() then
    local data = self.answers[#self.answers]
    vim.api.nvim_exec_autocmds(
      "User",
      { pattern = "FootnoteAnswer", data = data, modeline = false }
    )
  end
end

---Shown until the answer says which definition the cursor stood for.
---@return footnote.Place
local function provisional_anchor(argument, buffer)
  local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ":.")
  local first, stop = argument.range.start.line + 1, argument.range["end"]
  local last = math.max(first, stop.line + math.min(stop.character, 1))
  local path = name == "" and "[No Name]" or name
  return { uri = argument.uri, path = path, startLine = first, endLine = last }
end

---@param argument table For `footnote.ask`.
---@param buffer? integer The buffer that it is about.
function Conversation:ask(argument, buffer)
  local id = vim.text.hexencode(vim.uv.random(12)):lower()
  table.insert(self.answers, {
    id = id,
    question = argument.question or "Explain this code",
    anchor = buffer and provisional_anchor(argument, buffer),
    status = "streaming",
    markdown = "",
    references = {},
    steps = {},
  })
  self.on_change()
  argument = vim.tbl_extend("force", argument, { id = id, conversation = self.id, show = false })
  self.call = server.request(self.root, "ask", argument, {
    buffer = buffer,
    on_event = function(event)
      local answer = self.answers[#self.answers]
      self.id = event.conversation
      answer.references[#answer.references + 1] = event.reference
      answer.steps[#answer.steps + 1] = event.step
      self:update({
        markdown = answer.markdown .. (event.kind == "text" and event.text or ""),
        passages = event.passages and vim.list_extend(answer.passages or {}, event.passages),
      })
    end,
    on_result = function(answer)
      self.id = answer.conversation
      self:update(answer)
    end,
    on_error = function(message)
      self:update({ status = "failed", error = message })
    end,
  })
end

function Conversation:stop()
  if self:is_streaming() then
    self.call.cancel()
    self:update({ status = "cancelled" })
  end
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
      local stored = {}
      for _, answer in ipairs(result.answers) do
        stored[answer.id] = answer
      end
      self.answers = #self.answers == 0 and result.answers
        or vim.tbl_map(function(answer)
          return answer.status ~= "streaming" and stored[answer.id] or answer
        end, self.answers)
      self.on_change()
      done()
    end,
  })
end

return Conversation
