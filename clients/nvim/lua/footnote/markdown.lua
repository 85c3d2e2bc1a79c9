-- Highlights for one answer's Markdown. Each answer is parsed alone, so that the rows around it,
-- which hold paths and questions, are never read as markup.
local M = {}

---@class footnote.Highlight
---@field row integer
---@field column integer
---@field extmark vim.api.keyset.set_extmark
---@field link? footnote.Link

local MARKER_PRIORITY = 60000
local INLINE = "(code_span) @code (backslash_escape) @escape"

local function is_ignored(capture)
  -- Brackets in an answer are never links: the server has removed those.
  local is_link = capture:find("^markup%.link") or capture == "string.escape"
  return is_link or capture:find("^_") or capture:find("spell$")
end

local function add(marks, row, column, end_row, end_column, extmark)
  extmark.end_row, extmark.end_col, extmark.strict = end_row, end_column, false
  marks[#marks + 1] = { row = row, column = column, extmark = extmark }
  return marks[#marks]
end

local function add_syntax(marks, source, root, language)
  local query = vim.treesitter.query.get(language, "highlights")
  for id, node, metadata in query and query:iter_captures(root, source) or pairs({}) do
    local capture = query.captures[id]
    if not is_ignored(capture) then
      local row, column, end_row, end_column = node:range()
      -- As in Neovim's own highlighter, a later capture wins over an earlier one.
      local priority = math.min(#marks, MARKER_PRIORITY - 1)
      local extmark = { hl_group = ("@%s.%s"):format(capture, language), priority = priority }
      if language:find("^markdown") then
        extmark.conceal, extmark.conceal_lines = metadata.conceal, metadata.conceal_lines
      end
      add(marks, row, column, end_row, end_column, extmark)
    end
  end
end

---Find the markers in prose, and hide the backslashes that keep other text from being markup.
local function add_prose(marks, source, lines, root)
  local query, literal = vim.treesitter.query.parse("markdown_inline", INLINE), {}
  for id, node in query:iter_captures(root, source) do
    local row, column = node:range()
    table.insert(literal, node)
    if query.captures[id] == "escape" then
      add(marks, row, column, row, column + 1, { conceal = "" })
    end
  end
  local first, _, last = root:range()
  for row = first, math.min(last, #lines - 1) do
    for start, number, stop in lines[row + 1]:gmatch("()%[%^(%d+)%]()") do
      local function holds(node)
        return vim.treesitter.is_in_node_range(node, row, start - 1)
      end
      if holds(root) and not vim.iter(literal):any(holds) then
        local extmark = { hl_group = "FootnoteMarker", priority = MARKER_PRIORITY }
        add(marks, row, start - 1, row, stop - 1, extmark).link = { reference = tonumber(number) }
        add(marks, row, start, row, start + 1, { conceal = "" })
      end
    end
  end
end

---@param lines string[]
---@return footnote.Highlight[]
function M.marks(lines)
  local source, marks = table.concat(lines, "\n") .. "\n", {}
  local parser = vim.treesitter.get_string_parser(source, "markdown")
  parser:parse(true)
  parser:for_each_tree(function(tree, part)
    add_syntax(marks, source, tree:root(), part:lang())
    if part:lang() == "markdown_inline" then
      add_prose(marks, source, lines, tree:root())
    end
  end)
  return marks
end

return M
