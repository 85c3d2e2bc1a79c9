-- Small pieces of text for the user.
local M = {}

---@return string
function M.one_line(text)
  return vim.trim((text:gsub("%c+", " ")))
end

---@param level? "INFO"|"WARN"|"ERROR"
function M.notify(message, level)
  vim.notify("Footnote: " .. M.one_line(message), vim.log.levels[level or "INFO"])
end

---@return string # Such as "12,345 files".
function M.count(number, noun)
  local digits = ("%d"):format(number):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", "")
  return ("%s %s%s"):format(digits, noun, number == 1 and "" or "s")
end

---@param place footnote.Place
---@return string # Such as "src/app.py:10-14".
function M.label(place)
  local repository = place.repository
    and ("%s@%s "):format(place.repository, place.commit:sub(1, 7))
  local last = place.endLine > place.startLine and "-" .. place.endLine or ""
  return M.one_line(("%s%s:%d%s"):format(repository or "", place.path, place.startLine, last))
end

---@param place footnote.Place
---@return string
function M.first_line(place)
  return M.one_line((place.text or ""):match("%S[^\n]*") or "")
end

return M
