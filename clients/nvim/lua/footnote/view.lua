-- The buffer and window that show a conversation: a split, or a float at the cursor.
local buffers = require("footnote.buffers")
local places = require("footnote.places")
local server = require("footnote.server")
local text = require("footnote.text")
local transcript = require("footnote.transcript")
local windows = require("footnote.windows")

local DRAW_MILLISECONDS = 40
local HIGHLIGHTS = {
  FootnoteQuestion = "Title",
  FootnoteMarker = "Special",
  FootnotePath = "Directory",
  FootnoteDetail = "Comment",
  FootnoteWarning = "DiagnosticWarn",
  FootnoteError = "DiagnosticError",
  FootnoteRule = "WinSeparator",
  FootnoteTarget = "Visual",
}

local namespace = vim.api.nvim_create_namespace("footnote.view")

---@class footnote.View
---@field conversation? footnote.Conversation
---@field private is_float boolean
---@field private buffer? integer
---@field private targets { row: integer, column: integer, stop: integer, answer: string, link: footnote.Link }[]
---@field private rendered table<footnote.Answer, footnote.Rendered|{ shown: table }>
---@field private listed table<string, boolean> By id, the answers whose passages are listed.
---@field private starts integer[] The row where each answer starts.
local View = {}
View.__index = View

---@return footnote.View
function View.new(is_float)
  local rendered = setmetatable({}, { __mode = "k" })
  return setmetatable({ is_float = is_float, targets = {}, rendered = rendered, listed = {} }, View)
end

---@return integer? # In this tab page.
function View:window()
  local window = self.buffer and vim.fn.bufwinid(self.buffer) or -1
  return window > 0 and window or nil
end

function View:close()
  local window = self:window()
  if window and not pcall(vim.api.nvim_win_close, window, true) then
    vim.cmd.enew() -- It was the last window.
  end
end

---Open and enter the window, with the latest answer at its top.
---@param conversation footnote.Conversation
function View:show(conversation)
  self.conversation = conversation
  local is_due = false
  conversation.on_change = function()
    if not conversation:is_streaming() then
      self:draw()
    elseif not is_due then
      is_due = true
      vim.defer_fn(function()
        is_due = false
        self:draw()
      end, DRAW_MILLISECONDS)
    end
  end
  if not (self.buffer and vim.api.nvim_buf_is_loaded(self.buffer)) then
    self:create_buffer()
  end
  vim.api.nvim_set_current_win(self:window() or windows.open(self.buffer, self.is_float))
  self:draw()
  vim.api.nvim_win_set_cursor(0, { self.starts[#self.starts] + 1, 0 })
  vim.cmd.normal({ "zt", bang = true })
end

---@private
function View:create_buffer()
  for name, link in pairs(HIGHLIGHTS) do
    vim.api.nvim_set_hl(0, name, { link = link, default = true })
  end
  local title = self.is_float and "footnote://explain" or "footnote://answer"
  self.buffer = buffers.scratch(title, function()
    self:draw()
  end)
  local set = vim.bo[self.buffer]
  set.formatlistpat = [[^\s*\(\d\+[.)]\|[-*+›]\|\[\d\+\]\)\s\+]]

  local function map(key, desc, action)
    vim.keymap.set("n", key, action, { buffer = self.buffer, nowait = true, desc = desc })
  end
  local function method(name, argument)
    return function()
      self[name](self, argument)
    end
  end
  map("<CR>", "Jump to the footnote's code", method("jump"))
  map("<2-LeftMouse>", "Jump to the footnote's code", method("jump"))
  map("K", "Preview the footnote's code", method("preview"))
  map("<Tab>", "Next footnote", method("step", 1))
  map("<S-Tab>", "Previous footnote", method("step", -1))
  map("q", "Close", method("close"))
  map("a", "Follow up", "<Cmd>Footnote followup<CR>")
  map("r", "Ask again", "<Cmd>Footnote retry<CR>")
  map("gy", "Copy as Markdown", "<Cmd>Footnote copy<CR>")
  map("<C-c>", "Stop answering", "<Cmd>Footnote stop<CR>")
  if self.is_float then
    map("<Esc>", "Close", method("close"))
    vim.api.nvim_create_autocmd("WinLeave", {
      buffer = self.buffer,
      callback = vim.schedule_wrap(function()
        -- A preview or a prompt is a float too, and comes back here.
        if vim.api.nvim_win_get_config(0).relative == "" then
          self:close()
        end
      end),
    })
  end
  set.filetype = "footnote"
end

---@private
---@return footnote.Rendered
function View:render(answer)
  local is_first, is_last =
    answer == self.conversation.answers[1], answer == self.conversation:last()
  local shown = { lists_passages = self.listed[answer.id], is_last = is_last }
  if is_first and vim.tbl_count(server.running) > 1 then
    shown.folder = text.folder(self.conversation.root)
  end
  if not (self.rendered[answer] and vim.deep_equal(self.rendered[answer].shown, shown)) then
    self.rendered[answer] = transcript.render(answer, shown)
    self.rendered[answer].shown = shown
  end
  return self.rendered[answer]
end

---@private
function View:draw()
  -- A draw that was put off may find the conversation deleted, or moved to the other view.
  if not (self.conversation and vim.api.nvim_buf_is_loaded(self.buffer)) then
    return
  end
  local lines, marks = {}, {}
  self.targets, self.starts = {}, {}
  for index, answer in ipairs(self.conversation.answers) do
    if index > 1 then
      local rule =
        { virt_text = { { ("─"):rep(200), "FootnoteRule" } }, virt_text_pos = "overlay" }
      table.insert(marks, { #lines + 1, 0, rule })
      vim.list_extend(lines, { "", "" })
    end
    local rendered = self:render(answer)
    for _, mark in ipairs(rendered.marks) do
      local row = mark.row + #lines
      local moved =
        vim.tbl_extend("force", mark.extmark, { end_row = mark.extmark.end_row + #lines })
      table.insert(marks, { row, mark.column, moved })
      if mark.link then
        local target = { row = row, column = mark.column, stop = mark.extmark.end_col }
        target.answer, target.link = answer.id, mark.link
        table.insert(self.targets, target)
      end
    end
    self.starts[index] = #lines
    vim.list_extend(lines, rendered.lines)
  end
  table.sort(self.targets, function(a, b)
    return a.row < b.row or a.row == b.row and a.column < b.column
  end)
  self:write(lines, marks)
end

---@private
function View:write(lines, marks)
  -- Lines that stay are left alone, and so are the cursor and the scroll position in them.
  local old, kept = vim.api.nvim_buf_get_lines(self.buffer, 0, -1, false), 0
  while kept < #lines and old[kept + 1] == lines[kept + 1] do
    kept = kept + 1
  end
  local window = self:window()
  local is_at_end = window and #old > 1 and vim.api.nvim_win_get_cursor(window)[1] == #old
  buffers.write(self.buffer, kept, vim.list_slice(lines, kept + 1))
  vim.b[self.buffer].footnote_root = self.conversation.root
  vim.api.nvim_buf_clear_namespace(self.buffer, namespace, 0, -1)
  for _, mark in ipairs(marks) do
    vim.api.nvim_buf_set_extmark(self.buffer, namespace, unpack(mark))
  end
  if window then
    local conversation = self.conversation
    windows.hint(window, conversation:is_streaming(), transcript.warning(conversation:last()))
    windows.fit(window)
  end
  if is_at_end and #lines > #old then -- After G, follow the stream.
    vim.api.nvim_win_set_cursor(window, { #lines, 0 })
  end
end

---The footnote under the cursor, else the next on its line, which covers the sentence, else the last.
---@private
function View:target()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local found
  for _, target in ipairs(self.targets) do
    if target.row == row - 1 and not (found and found.stop > column) then
      found = target
    end
  end
  return found
end

---@return footnote.Answer # The one under the cursor.
function View:answer()
  local index = #self.starts
  while self.starts[index] >= vim.fn.line(".") do
    index = index - 1
  end
  return self.conversation.answers[index]
end

---@param answer footnote.Answer
---@param link footnote.Link
---@return footnote.Place?
local function place_of(answer, link)
  return link.anchor and answer.anchor
    or link.passage and answer.passages[link.passage]
    or vim.iter(answer.references):find(function(reference)
      return reference.number == link.reference
    end)
end

function View:jump()
  local target, conversation = self:target(), self.conversation
  if not (target and conversation) then
    return
  end
  local link = target.link
  if link.command then
    return vim.cmd.Footnote(link.command)
  elseif link.sent then
    self.listed[self:answer().id] = not self.listed[self:answer().id]
    return self:draw()
  end
  conversation:refresh(function(error)
    local answer = vim.iter(conversation.answers):find(function(answer)
      return answer.id == target.answer
    end)
    if not answer then
      return text.notify("That answer has been deleted.", "WARN")
    end
    -- A passage keeps the lines that it had when it was sent.
    local is_located = answer.is_located and not error and not link.passage
    local function go(place)
      if self.is_float then
        self:close()
      end
      places.jump(place, { root = conversation.root, id = answer.id, is_located = is_located })
    end
    local place = place_of(answer, link)
    if place then
      go(place)
    elseif link.anchor and answer == conversation:last() then
      conversation.request.code:find(conversation.root, go)
    end
  end)
end

function View:preview()
  local target = self:target()
  local place = target and place_of(self:answer(), target.link)
  if place and place.text then
    places.preview(place)
  end
end

---Move to the next or previous footnote, round the ends.
---@param direction 1|-1
function View:step(direction)
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local targets = direction > 0 and self.targets or vim.iter(self.targets):rev():totable()
  local target = vim.iter(targets):find(function(target)
    return (target.row + 1 ~= row and target.row + 1 - row or target.column - column) * direction
      > 0
  end) or targets[1]
  if target then
    vim.api.nvim_win_set_cursor(0, { target.row + 1, target.column })
  end
end

return View
