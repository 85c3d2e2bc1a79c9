-- Small pieces of text, for the user and from the user.
local M = {}

---@return string
function M.one_line(text)
  return vim.trim((text:gsub("%c+", " ")))
end

---@param level? "INFO"|"WARN"|"ERROR"
function M.notify(message, level)
  vim.notify("Footnote: " .. M.one_line(message), vim.log.levels[level or "INFO"])
end

---@param notices string[]
function M.notices(notices)
  if #notices > 0 then
    M.notify(table.concat(notices, " "), "WARN")
  end
end

---@param given footnote.Given
function M.needs_code(given)
  if not given.buffer then
    M.notify("Put the cursor in some code first.", "WARN")
  end
  return given.buffer ~= nil
end

---Use these words, or else prompt for some.
---@param input table For `vim.ui.input`.
---@param use fun(words: string)
function M.with_words(words, input, use)
  if words ~= "" then
    return use(words)
  end
  vim.ui.input(input, function(typed)
    if typed and typed:find("%S") then
      use(typed)
    end
  end)
end

---@return string # Such as "12,345 files".
function M.count(number, noun)
  local digits = ("%d"):format(number):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", "")
  return ("%s %s%s"):format(digits, noun, number == 1 and "" or "s")
end

---@return string # In full, since two folders may have one name.
function M.folder(root)
  return M.one_line(vim.fn.fnamemodify(root, ":~"))
end

---@param place footnote.Place
---@return string
function M.first_line(place)
  return M.one_line((place.text or ""):match("%S[^\n]*") or "")
end

return M
