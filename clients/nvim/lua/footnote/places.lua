-- Going to code. No path ever passes through an Ex command, which would expand it.
local text = require("footnote.text")

local M = {}

---A reference, a passage, or the code that was asked about.
---@class footnote.Place
---@field uri string
---@field path string
---@field startLine integer
---@field endLine integer
---@field text? string
---@field number? integer
---@field state? "current"|"moved"|"changed"
---@field reason? string
---@field repository? string
---@field commit? string

local FLASH_MILLISECONDS = 700
local namespace = vim.api.nvim_create_namespace("footnote.places")

---@param place footnote.Place
---@return integer? # Nil for code that is no longer there, or not on this machine.
local function buffer_of(place)
  local unnamed = tonumber(place.uri:match("^untitled:/?buffer%-(%d+)"))
  if unnamed then
    return vim.api.nvim_buf_is_loaded(unnamed) and unnamed or nil
  end
  local file = vim.startswith(place.uri, "file:") and vim.uri_to_fname(place.uri)
  if file and (vim.uv.fs_stat(file) or vim.fn.bufloaded(file) == 1) then
    return vim.fn.bufadd(file)
  end
end

local function holds_code(window)
  local buffer = vim.api.nvim_win_get_buf(window)
  local is_split = vim.api.nvim_win_get_config(window).relative == ""
  return is_split and vim.bo[buffer].buftype == "" and not vim.wo[window].winfixbuf
end

---One that shows it already, else the last one used for code, else a new one.
local function window_for(buffer)
  local showing, previous = vim.fn.bufwinid(buffer), vim.fn.win_getid(vim.fn.winnr("#"))
  local windows = vim.list_extend({ showing, previous }, vim.api.nvim_tabpage_list_wins(0))
  for _, window in ipairs(windows) do
    if window > 0 and holds_code(window) then
      return window
    end
  end
  vim.cmd.vnew({ mods = { split = "topleft" } })
  vim.bo.bufhidden = "wipe"
  return vim.api.nvim_get_current_win()
end

---@param place footnote.Place
function M.jump(place)
  if place.uri:find("^https?://") then
    return vim.ui.open(place.uri)
  end
  local buffer = buffer_of(place)
  if not buffer then
    return text.notify(text.label(place) .. " is not on this machine now.", "WARN")
  end
  vim.api.nvim_set_current_win(window_for(buffer))
  vim.cmd.normal({ "m'", bang = true })
  vim.bo[buffer].buflisted = true
  vim.api.nvim_win_set_buf(0, buffer)
  local lines = vim.api.nvim_buf_line_count(buffer)
  local first, last = math.min(place.startLine, lines), math.min(place.endLine, lines)
  vim.api.nvim_win_set_cursor(0, { first, 0 })
  vim.cmd.normal({ "^zvzz", bang = true })
  local flash = { regtype = "V", timeout = FLASH_MILLISECONDS }
  vim.hl.range(buffer, namespace, "FootnoteTarget", { first - 1, 0 }, { last - 1, 0 }, flash)
  if place.state == "changed" then
    text.notify("This code has changed since the answer was written.", "WARN")
  end
end

---Show the code that was cited, in a float.
---@param place footnote.Place
function M.preview(place)
  local lines = vim.split((vim.text.indent(0, place.text)), "\n")
  local float = { border = "rounded", title = " " .. text.label(place) .. " ", wrap = false }
  local buffer = vim.lsp.util.open_floating_preview(lines, "", float)
  vim.bo[buffer].modeline = false
  -- By its name alone, and with no file type set: that would run the type's plugins on this text.
  local filetype = vim.filetype.match({ filename = vim.fs.basename(place.path) })
  local language = filetype and vim.treesitter.language.get_lang(filetype)
  if filetype and not pcall(vim.treesitter.start, buffer, language) then
    vim.bo[buffer].syntax = filetype
  end
end

---@param places footnote.Place[]
function M.quickfix(title, places)
  local items = vim.tbl_map(function(place)
    local number = place.number and ("[%d] "):format(place.number) or ""
    local note = place.state == "changed" and "(changed) " or ""
    local buffer = buffer_of(place)
    local where = buffer and "" or (place.repository and place.uri or text.label(place)) .. " "
    local summary = number .. note .. where .. text.first_line(place)
    return { bufnr = buffer, lnum = buffer and place.startLine, text = summary }
  end, places)
  vim.fn.setqflist({}, " ", { title = "Footnote: " .. text.one_line(title), items = items })
  vim.cmd.copen({ count = math.min(#items, 10), mods = { split = "botright" } })
end

return M
