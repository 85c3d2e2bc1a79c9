-- Read-only buffers for text that is no file: a commit, an attachment, or code as it was cited.
local buffers = require("footnote.buffers")
local text = require("footnote.text")

local M = {}

---@type table<string, integer> By name.
local made = {}

---With no file type set: that would run the type's plugins on this text.
---@param filetype? string
function M.highlight(buffer, filetype)
  -- A notebook names its own language.
  local language = filetype
    and filetype:find("^[%w_]+$")
    and vim.treesitter.language.get_lang(filetype)
  if language and not pcall(vim.treesitter.start, buffer, language) then
    vim.bo[buffer].syntax = filetype
  end
end

---@return string?
function M.filetype_of(path)
  return (vim.filetype.match({ filename = vim.fs.basename(path) }))
end

---@param filetype? string By default, it goes by the name.
---@return integer
function M.buffer(root, name, content, filetype)
  local hash = vim.fn.sha256((content:gsub("%z", ""))):sub(1, 6)
  local title = ("footnote://%s/%s"):format(hash, text.one_line(name))
  if not (made[title] and vim.api.nvim_buf_is_loaded(made[title])) then
    local function fill(buffer)
      buffers.write(buffer, 0, vim.split((content:gsub("\n$", "")), "\n"))
      M.highlight(buffer, filetype or M.filetype_of(name))
    end
    made[title] = buffers.scratch(title, fill)
    fill(made[title])
    vim.b[made[title]].footnote_root, vim.b[made[title]].footnote_text = root, true
  end
  return made[title]
end

return M
