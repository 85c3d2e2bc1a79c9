-- Going to code. No path ever passes through an Ex command, which would expand it.
local server = require("footnote.server")
local text = require("footnote.text")
local texts = require("footnote.texts")

local M = {}

---A reference, a passage, or the code that was asked about.
---@class footnote.Place
---@field uri string
---@field path? string
---@field label string
---@field opens "file"|"text"|"web"
---@field startLine integer
---@field endLine integer
---@field text? string
---@field number? integer
---@field state? "current"|"moved"|"changed"
---@field gone? boolean
---@field part? "message"|"diff"|"file" Of a commit.
---@field cell? { language: string } Of a notebook.

---What some places came with.
---@class footnote.Source
---@field root string
---@field id? string The answer's.
---@field is_located? boolean The server has just said where their code is.

---Where a place is in the editor.
---@class footnote.Spot
---@field buffer? integer Nil for a page on the web, and for code that is gone and has no text.
---@field first? integer
---@field last? integer
---@field note? string

local FLASH_MILLISECONDS = 700
local namespace = vim.api.nvim_create_namespace("footnote.places")

---@param place footnote.Place
---@return integer? # Nil for code that is no longer there, or not on this machine.
local function buffer_of(root, place)
  local unnamed = tonumber(place.uri:match("^untitled:/?buffer%-(%d+)"))
  if unnamed then
    return vim.api.nvim_buf_is_loaded(unnamed) and unnamed or nil
  end
  local file = vim.startswith(place.uri, "file:") and vim.uri_to_fname(place.uri)
  if file and (vim.uv.fs_stat(file) or vim.fn.bufloaded(file) == 1) then
    local is_new, buffer = vim.fn.bufexists(file) == 0, vim.fn.bufadd(file)
    -- A library may lie in another repository, which needs no server of its own for that.
    if is_new and not vim.fs.relpath(root, file) then
      vim.b[buffer].footnote_root = root
    end
    return buffer
  end
end

---@param place footnote.Place
---@return string? # Of its `text`.
local function filetype_of(place)
  if place.cell then
    return place.cell.language
  end
  return place.part == "diff" and "diff" or texts.filetype_of(place.path)
end

---@param place footnote.Place
---@param source footnote.Source
---@param use fun(spot: footnote.Spot)
local function find(place, source, use)
  local function as_cited(note)
    local name = vim.fs.basename(place.path or "") .. " (as cited)"
    local buffer = place.text and texts.buffer(source.root, name, place.text, filetype_of(place))
    use({ buffer = buffer, note = buffer and note .. " This is the text as it was cited." or note })
  end
  local function in_file(now)
    local buffer = not now.gone and buffer_of(source.root, now)
    if not buffer then
      return as_cited(("The code at %s is gone."):format(place.label))
    end
    local note = now.state == "changed" and "This code has changed since the answer was written."
    use({ buffer = buffer, first = now.startLine, last = now.endLine, note = note or nil })
  end
  local function in_text(found)
    local buffer = texts.buffer(source.root, found.name, found.text)
    use({ buffer = buffer, first = place.startLine, last = place.endLine })
  end

  if place.opens == "web" then
    use({})
  elseif place.opens == "text" then
    local argument = { uri = place.uri, id = source.id }
    server.request(source.root, "text", argument, { on_result = in_text, on_error = as_cited })
  elseif source.is_located or not place.text then
    in_file(place)
  else
    local argument = { uri = place.uri, startLine = place.startLine, text = place.text }
    server.request(source.root, "locate", argument, { on_result = in_file, on_error = as_cited })
  end
end

local function holds_code(window)
  local buffer = vim.api.nvim_win_get_buf(window)
  local is_split = vim.api.nvim_win_get_config(window).relative == ""
  local is_code = vim.bo[buffer].buftype == "" or vim.b[buffer].footnote_text
  return is_split and is_code and not vim.wo[window].winfixbuf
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

---@param spot footnote.Spot
function M.show(spot)
  local buffer = spot.buffer
  if buffer then
    vim.api.nvim_set_current_win(window_for(buffer))
    vim.cmd.normal({ "m'", bang = true })
    vim.bo[buffer].buflisted = not vim.b[buffer].footnote_text
    vim.api.nvim_win_set_buf(0, buffer)
  end
  if spot.first then
    local lines = vim.api.nvim_buf_line_count(buffer)
    local first, last = math.min(spot.first, lines), math.min(spot.last, lines)
    -- As the last selection, so that `gv` selects them once the flash has gone.
    vim.cmd.normal({
      vim.keycode(("%dGV%dG<Esc>"):format(last, first)),
      bang = true,
      mods = { keepjumps = true },
    })
    vim.api.nvim_win_set_cursor(0, { first, 0 })
    vim.cmd.normal({ "^zvzz", bang = true })
    local flash = { regtype = "V", timeout = FLASH_MILLISECONDS }
    vim.hl.range(buffer, namespace, "FootnoteTarget", { first - 1, 0 }, { last - 1, 0 }, flash)
  end
  if spot.note then
    text.notify(spot.note, "WARN")
  end
end

---@param place footnote.Place
---@param source footnote.Source
function M.jump(place, source)
  if place.opens == "web" then
    local _, error = vim.ui.open(place.uri)
    return error and text.notify(("%s: %s"):format(error, place.uri), "WARN")
  end
  find(place, source, M.show)
end

---Show the code that was cited, in a float. A second call enters it, to scroll.
---@param place footnote.Place
function M.preview(place)
  local lines = vim.split((vim.text.indent(0, place.text)), "\n")
  local title = " " .. text.one_line(place.label) .. " "
  local float = { border = "rounded", title = title, wrap = false, focus_id = "footnote" }
  local buffer = vim.lsp.util.open_floating_preview(lines, "", float)
  vim.bo[buffer].modeline = false
  texts.highlight(buffer, filetype_of(place))
end

---@param place footnote.Place
---@param spot footnote.Spot
local function item_for(place, spot)
  local words = { place.number and ("[%d]"):format(place.number) }
  words[#words + 1] = spot.note and (spot.first and "(changed)" or "(as cited)")
  words[#words + 1] = place.opens == "web" and place.uri or nil
  table.insert(words, text.first_line(place))
  local lnum = spot.buffer and (spot.first or 1)
  local item = { bufnr = spot.buffer, lnum = lnum, end_lnum = spot.last }
  item.text = table.concat(words, " ")
  if not (spot.buffer and vim.bo[spot.buffer].buftype == "") then
    item.module = text.one_line(place.label) -- Shown in place of a file's name.
  end
  return item
end

---@param places footnote.Place[]
---@param source footnote.Source
function M.quickfix(title, places, source)
  local items, missing = {}, #places
  for index, place in ipairs(places) do
    find(place, source, function(spot)
      items[index], missing = item_for(place, spot), missing - 1
      if missing == 0 then
        vim.fn.setqflist({}, " ", { title = "Footnote: " .. text.one_line(title), items = items })
        vim.cmd.copen({ count = math.min(#items, 10), mods = { split = "botright" } })
      end
    end)
  end
end

return M
