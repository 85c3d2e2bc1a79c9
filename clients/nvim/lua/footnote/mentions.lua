-- `@` in a question: the files and registers that go with it.
local server = require("footnote.server")

local M = {}

local COMPLETION_MILLISECONDS = 2000
-- Named registers are left out, since `@a` is as likely to be a word.
local REGISTERS =
  { ['"'] = "yanked text", ["0"] = "yanked text", ["+"] = "clipboard", ["*"] = "selection" }

---@type table<string, string> What was completed. A path may start with another folder's name.
local offered = {}

-- A backslash keeps a space in a path. No command line holds the byte that stands in for both.
local function join_spaces(words)
  return (words:gsub("\\ ", "\0"))
end

---@return table? # A place for `footnote.ask`, or nil for a mere word such as `@property`.
local function place_of(root, name)
  local path, first, last = name:match("^(.-):(%d+)%-?(%d*)$")
  path = path or name
  local file = vim.fs.normalize(path, { expand_env = false })
  file = vim.fn.isabsolutepath(file) == 1 and file or vim.fs.joinpath(root, file)
  local is_file = (vim.uv.fs_stat(file) or {}).type == "file" or vim.fn.bufloaded(file) == 1
  local uri = is_file and vim.uri_from_fname(file) or offered[root .. "\0" .. path]
  local range = first
    and {
      start = { line = math.max(first - 1, 0), character = 0 },
      ["end"] = { line = tonumber(last) or tonumber(first), character = 0 },
    }
  return uri and { uri = uri, range = range }
end

---@param argument table For `footnote.ask`. What its question mentions is added to it.
---@return string? # Why it cannot be asked.
function M.add(root, argument)
  local fault
  local function add(list, item)
    argument[list] = argument[list] or {}
    if
      not vim.iter(argument[list]):any(function(other)
        return vim.deep_equal(other, item)
      end)
    then
      table.insert(argument[list], item)
    end
  end
  local question = join_spaces(argument.question):gsub("%S+", function(word)
    local before, name, after = word:match("^(%(?)@(.-)([.,:;?!)]*)$")
    if REGISTERS[name] then
      local held = vim.fn.getreg(name)
      fault = fault or not held:find("%S") and ("The register %s is empty."):format(name) or nil
      add("attachments", { name = REGISTERS[name], text = held })
      return before .. "the " .. REGISTERS[name] .. after
    end
    local place = name and place_of(root, (name:gsub("%z", " ")))
    return place and add("places", place)
  end)
  argument.question = question:gsub("%z", "\\ ")
  return fault
end

---@param typed string Up to the cursor.
---@return string[] # `typed`, with its last word completed to each file that fits.
function M.complete(typed)
  local before, query = join_spaces(typed):match("^(.-)@(%S*)$")
  if not before or before:find("[^%s(]$") then
    return {}
  end
  local root = server.root_of(0)
  local argument = { query = query:gsub("%z", " "), limit = 50 }
  local found = server.wait_for(root, "files", argument, COMPLETION_MILLISECONDS)
  return vim.tbl_map(function(file)
    offered[root .. "\0" .. file.path] = file.uri
    return before:gsub("%z", "\\ ") .. "@" .. file.path:gsub(" ", "\\ ")
  end, found and found.files or {})
end

return M
