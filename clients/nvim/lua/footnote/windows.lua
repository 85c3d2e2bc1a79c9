-- The shape and options of the windows that show answers.
local options = require("footnote.options")

local M = {}

local FLOAT_COLUMNS = 80
local SPLIT_COLUMNS = 90
-- Below this width, "auto" splits below and not to the right.
local WIDE_COLUMNS = 120
-- A window bar is evaluated like a status line, so it never holds a question or a path.
local KEYS = "⏎ jump · K preview · %s · q close"
local WINDOW_OPTIONS = {
  wrap = true,
  linebreak = true,
  breakindent = true,
  breakindentopt = "list:-1",
  showbreak = "NONE",
  conceallevel = 2,
  concealcursor = "nc",
  number = false,
  relativenumber = false,
  list = false,
  spell = false,
  foldenable = false,
  foldcolumn = "0",
  signcolumn = "no",
  colorcolumn = "",
  statuscolumn = " ",
  fillchars = "eob: ",
}

---At the cursor, on the side with more room.
local function open_float(buffer)
  local above = vim.fn.win_screenpos(0)[1] + vim.fn.winline() - 2
  local below = vim.o.lines - vim.o.cmdheight - above - 2
  local window = vim.api.nvim_open_win(buffer, true, {
    relative = "cursor",
    anchor = below >= above and "NW" or "SW",
    row = below >= above and 1 or 0,
    col = 0,
    width = math.max(math.min(FLOAT_COLUMNS, vim.o.columns - 4), 1),
    height = 1,
    style = "minimal",
    border = "rounded",
  })
  vim.w[window].footnote_room = math.max(above - 2, below - 2, 1)
  return window
end

local function open_split(buffer)
  local side = options.get().split
  if side == "auto" then
    side = vim.o.columns >= WIDE_COLUMNS and "right" or "below"
  end
  local is_beside = side == "right" or side == "left"
  local width = is_beside and math.min(math.floor(vim.o.columns * 0.45), SPLIT_COLUMNS) or nil
  return vim.api.nvim_open_win(buffer, true, { split = side, win = -1, width = width })
end

---@return integer
function M.open(buffer, is_float)
  local window = (is_float and open_float or open_split)(buffer)
  -- Local to the buffer, so that a file opened in this window does not inherit them.
  for name, value in pairs(WINDOW_OPTIONS) do
    vim.wo[window][0][name] = value
  end
  return window
end

---The keys, and how the latest answer ended, on the window's edge where no scrolling hides them.
---@param warning? string
function M.hint(window, is_streaming, warning)
  local keys = KEYS:format(is_streaming and "^C stop" or "a follow up · gy copy")
  warning = warning and (" %s r retries "):format(warning) or ""
  if vim.w[window].footnote_room then
    local footer = { { warning, "FootnoteWarning" }, { " " .. keys .. " ", "FootnoteDetail" } }
    vim.api.nvim_win_set_config(window, { footer = footer, footer_pos = "left" })
    vim.wo[window][0].winbar = ""
  else
    local bar = "%#FootnoteWarning#" .. warning .. "%#FootnoteDetail#%=%<" .. keys .. " "
    vim.wo[window][0].winbar = bar
  end
end

---Make a float as tall as its text, within the room that it has.
function M.fit(window)
  local room = vim.w[window].footnote_room
  if room then
    local height = vim.api.nvim_win_text_height(window, {}).all
    vim.api.nvim_win_set_height(window, math.min(height, room))
  end
end

return M
