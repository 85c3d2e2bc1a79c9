-- The subcommands that put a question to Claude.
local Conversation = require("footnote.conversation")
local Mark = require("footnote.mark")
local mentions = require("footnote.mentions")
local server = require("footnote.server")
local text = require("footnote.text")
local views = require("footnote.views")

local M = {}

local COMPLETION = "customlist,v:lua.require'footnote.mentions'.complete"
local EXPLAIN_OUTPUT = "Explain the error in this output, and how to fix it."

---@type string? Chosen for the next question.
local next_model

---@param given footnote.Given
---@return footnote.Request
local function request_of(given, argument, title)
  argument.attachments = given.has_range and given.output and { given.output } or nil
  local code = given.buffer and Mark.new(given.buffer, given.range, given.diagnostics)
  return { argument = argument, code = code, title = title }
end

---@param conversation footnote.Conversation
---@param request footnote.Request
local function send(view, conversation, request)
  if conversation:is_streaming() then
    return text.notify("Claude is still answering. Wait, or use :Footnote stop.", "WARN")
  end
  request.argument.model, next_model = next_model or request.argument.model, nil
  conversation:ask(request)
  views.show(view, conversation)
end

---Send a request, in the user's own words if there are any.
---@param given footnote.Given
---@param request footnote.Request
local function put(view, conversation, given, request)
  if given.words ~= "" then
    request.argument.question = given.words
    local fault = not given.is_worded and mentions.add(given.root, request.argument)
    if fault then
      return text.notify(fault, "WARN")
    end
  end
  send(view, conversation, request)
end

---As `put`, but it prompts for words that are missing. A question that failed is offered again.
local function prompt_and_put(prompt, conversation, given, request)
  local current = views.current(given.root)
  local failed = current and current:failure()
  local input = { prompt = prompt, default = failed and failed.argument.question }
  input.completion = COMPLETION
  text.with_words(given.words, input, function(words)
    put(views.split, conversation, vim.tbl_extend("force", given, { words = words }), request)
  end)
end

function M.ask(given)
  local request = request_of(given, {})
  local about = request.code and "this code"
    or request.argument.attachments and "this output"
    or text.folder(given.root)
  prompt_and_put(("Ask about %s: "):format(about), Conversation.new(given.root), given, request)
end

function M.followup(given)
  local own = request_of(given.has_range and given or {}, {})
  views.with_conversation(given.root, function(conversation)
    if conversation:is_streaming() then
      return send(views.split, conversation, own)
    end
    -- What went with a question that failed has not been sent, so it goes with this one.
    local failed = not given.has_range and conversation:failure()
    local request = failed and { argument = vim.deepcopy(failed.argument), code = failed.code }
    prompt_and_put("Follow up: ", conversation, given, request or own)
  end)
end

function M.retry(given)
  local view = views.entered() or views.split
  views.with_conversation(given.root, function(conversation)
    -- The code of a stored question is in its conversation already.
    local stored = { argument = { question = conversation:last().question } }
    send(view, conversation, conversation.request or stored)
  end)
end

function M.explain(given)
  if given.output then
    return M.error(given)
  elseif text.needs_code(given) then
    local request = request_of(given, { explain = true }, "Explain this code")
    put(views.float, Conversation.new(given.root), given, request)
  end
end

function M.error(given)
  local request = request_of(given, {}, "Explain this error")
  if given.output then
    request.argument = { question = EXPLAIN_OUTPUT, attachments = { given.output } }
  elseif not (request.code and request.code.diagnostics[1]) then
    return text.notify("There is no diagnostic here.", "WARN")
  end
  put(views.split, Conversation.new(given.root), given, request)
end

function M.why(given)
  if text.needs_code(given) then
    local request = request_of(given, { why = true }, "Why is this here?")
    put(views.split, Conversation.new(given.root), given, request)
  end
end

function M.review(given)
  local argument = { review = true, diff = given.words ~= "" and given.words or nil }
  send(
    views.split,
    Conversation.new(given.root),
    { argument = argument, title = "Review my changes." }
  )
end

function M.stop()
  for _, view in ipairs(views.entered() and { views.entered() } or { views.split, views.float }) do
    if view.conversation then
      view.conversation:stop()
    end
  end
end

function M.model(given)
  local function choose(id)
    next_model = id
    text.notify(("The next question or retry goes to %s."):format(id))
  end
  if given.words ~= "" then
    return choose(given.words)
  end
  server.request(given.root, "models", {}, {
    on_result = function(result)
      vim.ui.select(result.models, {
        prompt = "The model for the next question",
        format_item = function(model)
          local default = model.id == result.default and " (default)" or ""
          return text.one_line(("%s%s  %s"):format(model.id, default, model.label))
        end,
      }, function(model)
        return model and choose(model.id)
      end)
    end,
  })
end

return M
