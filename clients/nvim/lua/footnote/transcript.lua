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
---@field steps { summary: string, failed: boolean, notices: string[] }[]
---@field passages footnote.Place[]
---@field anchor? footnote.Place
---@field notices? string[]
---@field error? string
---@field model? string
---@field usage? { label: string }
---@field totalLabel? string
---@field about? string The buffer asked about, until the server gives the `anchor`.
---@field waiting? string|false
---@field is_located? boolean It was read from the history, where references follow their code.

---What Enter does on some text. One field is set.
---@class footnote.Link
---@field reference? integer A footnote's number.
---@field passage? integer
---@field anchor? true
---@field sent? true Lists the passages, or hides them.
---@field command? string A subcommand.

---@class footnote.Rendered
---@field lines string[]
---@field marks footnote.Highlight[]

local OUTCOMES = { cancelled = "Stopped.", partial = "Incomplete.", refused = "Refused." }
local HINTS = vim.tbl_extend("error", OUTCOMES, { failed = "Failed." })

---@param answer footnote.Answer
---@return string? # How it ended, if that was not well. It holds none of the answer's own text.
function M.warning(answer)
  return HINTS[answer.status]
end

---@param answer footnote.Answer
---@return string?
local function footer(answer)
  if answer.status == "streaming" then
    local reading = #answer.passages > 0 and "Claude is reading…" or "Finding the code…"
    return answer.waiting or answer.markdown ~= "" and "Writing…" or reading
  elseif answer.model and answer.usage then
    return table.concat({ answer.model, answer.usage.label, answer.totalLabel }, " · ")
  end
end

---@param answer footnote.Answer
---@param shown { folder?: string, lists_passages?: boolean, is_last?: boolean }
---@return footnote.Rendered
function M.render(answer, shown)
  local lines, marks = {}, {}

  ---Each piece is `{ text, highlight, link? }`.
  local function row(...)
    local line = ""
    for _, piece in ipairs({ ... }) do
      local extmark = { hl_group = piece[2], end_row = #lines, end_col = #line + #piece[1] }
      table.insert(marks, { row = #lines, column = #line, extmark = extmark, link = piece[3] })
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
    local state = place.gone and " (gone)" or place.state == "changed" and " (changed)" or ""
    return { state, "FootnoteWarning" }
  end

  -- Virtual text is cut at the window's edge, where real text would wrap.
  local function remark(words)
    marks[#marks].extmark.virt_text = { { " " .. words, "FootnoteDetail" } }
  end

  row({ text.one_line(answer.question), "FootnoteQuestion" })
  if shown.folder then
    row({ "in " .. shown.folder, "FootnoteDetail" })
  end
  if answer.anchor or answer.about then
    local label = text.one_line(answer.anchor and answer.anchor.label or answer.about)
    row({ label, "FootnoteDetail", { anchor = true } }, changed(answer.anchor or {}))
  end
  for _, step in ipairs(answer.steps) do
    local failed = { step.failed and " (failed)" or "", "FootnoteWarning" }
    row({ "› " .. text.one_line(step.summary), "FootnoteDetail" }, failed)
    for _, notice in ipairs(step.notices) do
      row({ "  " .. text.one_line(notice), "FootnoteDetail" })
    end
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
    local number, label = reference.number, " " .. text.one_line(reference.label)
    local marker = { ("[%d]"):format(number), "FootnoteMarker", { reference = number } }
    row(marker, { label, "FootnotePath" }, changed(reference))
    remark(text.first_line(reference))
  end
  gap()

  for _, notice in ipairs(answer.notices or {}) do
    row({ text.one_line(notice), "FootnoteWarning" })
  end
  local outcome = text.one_line((OUTCOMES[answer.status] or "") .. " " .. (answer.error or ""))
  if outcome ~= "" then
    row({ outcome, answer.error and "FootnoteError" or "FootnoteWarning" })
  end
  if shown.is_last and M.warning(answer) then
    local retry = { "[Retry]", "FootnoteMarker", { command = "retry" } }
    local doctor = { "[Check the set-up]", "FootnoteMarker", { command = "doctor" } }
    row(unpack(answer.error and { retry, { " " }, doctor } or { retry }))
  end
  if #answer.passages > 0 and (answer.model or not answer.usage) then
    local sent = (shown.lists_passages and "▾" or "▸") .. " Sent "
    row({ sent .. text.count(#answer.passages, "passage"), "FootnoteDetail", { sent = true } })
    for index, passage in ipairs(shown.lists_passages and answer.passages or {}) do
      row({ "  " }, { text.one_line(passage.label), "FootnotePath", { passage = index } })
      remark(text.one_line(passage.reason or ""))
    end
  end
  if footer(answer) then
    row({ text.one_line(footer(answer)), answer.waiting and "FootnoteWarning" or "FootnoteDetail" })
  end
  if lines[#lines] == "" then
    table.remove(lines)
  end
  return { lines = lines, marks = marks }
end

return M
