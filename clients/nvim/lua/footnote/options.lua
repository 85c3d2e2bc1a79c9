---@class footnote.Options
---@field cmd? string[] Starts the server.
---@field autostart? boolean Start for files in a repository, without being asked.
---@field split? "right"|"left"|"above"|"below"|"auto" Where answers open.
---@field settings? table<string, any> For the server, by their camelCase names.

local M = {}

local DEFAULTS = { cmd = { "footnote", "lsp" }, autostart = true, split = "auto", settings = {} }
local SPLITS = { "auto", "right", "left", "above", "below" }

---@return string?
local function fault_in(name, value)
  if DEFAULTS[name] == nil then
    return "is not an option"
  elseif type(value) ~= type(DEFAULTS[name]) then
    return "must be a " .. type(DEFAULTS[name])
  elseif name == "cmd" and type(value[1]) ~= "string" then
    return "must be a list of strings"
  elseif name == "split" and not vim.list_contains(SPLITS, value) then
    return "must be one of " .. table.concat(SPLITS, ", ")
  end
end

---The user's options over the defaults, and what is wrong with those that were left out.
---@return footnote.Options, string[]
function M.get()
  local options, faults, given = vim.deepcopy(DEFAULTS), {}, vim.g.footnote or {}
  if type(given) ~= "table" then
    return options, { "vim.g.footnote must be a table." }
  end
  for name, value in pairs(given) do
    local fault = fault_in(name, value)
    if fault then
      table.insert(faults, ("vim.g.footnote.%s %s."):format(name, fault))
    else
      options[name] = value
    end
  end
  return options, faults
end

return M
