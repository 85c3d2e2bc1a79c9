-- Which conversation the split and the float show.
local Conversation = require("footnote.conversation")
local View = require("footnote.view")
local server = require("footnote.server")
local text = require("footnote.text")

local M = { split = View.new(false), float = View.new(true) }

---@type footnote.View The one that was used last.
local latest = M.split

-- A question that failed is in no history, so a failure out of sight has to be told.
vim.api.nvim_create_autocmd("User", {
  pattern = "FootnoteAnswer",
  group = vim.api.nvim_create_augroup("footnote.views", {}),
  callback = function(event)
    local answer = event.data
    local function shows_it(view)
      return view:window() and view.conversation and view.conversation:last().id == answer.id
    end
    -- One that fails at once does so before its window opens.
    vim.schedule(function()
      if answer.status == "failed" and not (shows_it(M.split) or shows_it(M.float)) then
        text.notify(("“%s” failed: %s"):format(answer.question, answer.error), "ERROR")
      end
    end)
  end,
})

---An answer that leaves a view runs on, and is in the history.
---@param view footnote.View
---@param conversation footnote.Conversation
function M.show(view, conversation)
  if view == M.split then
    M.float:close()
    if M.float.conversation == conversation then
      M.float.conversation = nil
    end
  end
  latest = view
  view:show(conversation)
end

---@return footnote.View? # The one that the cursor is in.
function M.entered()
  return vim.iter({ M.split, M.float }):find(function(view)
    return view:window() == vim.api.nvim_get_current_win()
  end)
end

---@return footnote.Conversation? # The one under the cursor, else the last one used here.
function M.current(root)
  local conversation = (M.entered() or latest).conversation
  return conversation and conversation.root == root and conversation or nil
end

---The current conversation, else the last one stored.
---@param use fun(conversation: footnote.Conversation)
function M.with_conversation(root, use)
  if M.current(root) then
    return use(M.current(root))
  end
  server.request(root, "history", {}, {
    on_result = function(result)
      if #result.conversations == 0 then
        return text.notify("Nothing has been asked here yet. Try :Footnote ask.", "WARN")
      end
      Conversation.load(root, result.conversations[1].id, use)
    end,
  })
end

---@param conversation footnote.Conversation
function M.forget(conversation)
  for _, view in ipairs({ M.split, M.float }) do
    if view.conversation == conversation then
      view:close()
      view.conversation = nil
    end
  end
end

return M
