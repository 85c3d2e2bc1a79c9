-- An answer as lines and highlights.
local markdown = require("footnote.markdown")
local text = require("footnote.text")

local M = {}

---The server's `Answer`, or what has streamed of it.
---@class footnote.Answer
---@field id string
---@field question string
---@field status "streaming"|"failed"|"complete"|"partial"|"refused"|"cancelled"
---@field markdown string
---@field references footnote.Place[]
---@field steps { summary: string }[]
---@field passages? footnote.Place[]
---@field anchor? footnote.Place
---@field notices? string[]
---@field error? string
---@field model? string
---@field usage? table<string, integer>

---Enter follows the marks that have a `number`: a reference's, or 0 for the code asked about.
---@class footnote.Rendered
---@field lines string[]
---@field marks footnote.Mark[]

local OUTCOMES = { cancelled = "Stopped.", partial = "Incomplete.", refused = "Refused." }

---@param answer footnote.Answer
local function footer(answer)
  if answer.status == "streaming" then
    local sent = answer.passages and "Claude is reading " .. text.count(#answer.passages, "passage")
    return (answer.markdown ~= "" and "Writing" or sent or "Finding the code") .. "…"
  elseif answer.model and answer.usage then
    local usage = answer.usage
    local read = usage.inputTokens + usage.cacheReadTokens + usage.cacheWriteTokens
    local written = text.count(usage.outputTokens, "token")
    return ("%s · %s in · %s out"):format(answer.model, text.count(read, "token"), written)
  end
end

---@param answer footnote.Answer
---@return footnote.Rendered
function M.render(answer)
  local lines, marks = {}, {}

  ---Each piece is `{ text, highlight, number? }`.
  local function row(...)
    local line = ""
    for _, piece in ipairs({ ... }) do
      local extmark = { hl_group = piece[2], end_row = #lines, end_col = #line + #piece[1] }
      table.insert(marks, { row = #lines, column = #line, extmark = extmark, number = piece[3] })
      line = line .. piece[1]
    end
    table.insert(lines, line)
  end

  local function gap()
    if lines[#lines] ~= "" then
      table.insert(lines, "")
    end
  end

  local function changed(place)
    return { place.state == "changed" and " (changed)" or "", "FootnoteWarning" }
  end

  row({ text.one_line(answer.question), "FootnoteQuestion" })
  if answer.anchor then
    row({ text.label(answer.anchor), "FootnoteDetail", 0 }, changed(answer.anchor))
  end
  for _, step in ipairs(answer.steps) do
    row({ "› " .. text.one_line(step.summary), "FootnoteDetail" })
  end
  gap()

  local body = vim.split(answer.markdown, "\n", { trimempty = true })
  for _, mark in ipairs(#body > 0 and markdown.marks(body) or {}) do
    mark.row, mark.extmark.end_row = mark.row + #lines, mark.extmark.end_row + #lines
    table.insert(marks, mark)
  end
  vim.list_extend(lines, body)
  gap()

  for _, reference in ipairs(answer.references) do
    local marker = { ("[%d]"):format(reference.number), "FootnoteMarker", reference.number }
    row(marker, { " " .. text.label(reference), "FootnotePath" }, changed(reference))
    -- Virtual text is cut at the window's edge, where real text would wrap.
    marks[#marks].extmark.virt_text = { { " " .. text.first_line(reference), "FootnoteDetail" } }
  end
  gap()

  for _, notice in ipairs(answer.notices or {}) do
    row({ text.one_line(notice), "FootnoteWarning" })
  end
  local outcome = text.one_line((OUTCOMES[answer.status] or "") .. " " .. (answer.error or ""))
  if outcome ~= "" then
    row({ outcome, answer.error and "FootnoteError" or "FootnoteWarning" })
  end
  if footer(answer) then
    row({ text.one_line(footer(answer)), "FootnoteDetail" })
  end
  if lines[#lines] == "" then
    table.remove(lines)
  end
  return { lines = lines, marks = marks }
end

return M
