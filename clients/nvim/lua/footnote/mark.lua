-- The lines that a question is about. They follow their code, so a retry means the same code.
local buffers = require("footnote.buffers")
local server = require("footnote.server")

local namespace = vim.api.nvim_create_namespace("footnote.mark")

-- Reading a file again leaves extmarks on their old line numbers, whatever is there now.
vim.api.nvim_create_autocmd("BufReadPost", {
  group = vim.api.nvim_create_augroup("footnote.mark", {}),
  callback = function(event)
    vim.api.nvim_buf_clear_namespace(event.buf, namespace, 0, -1)
  end,
})

---@class footnote.Mark
---@field buffer integer
---@field uri string
---@field name string
---@field diagnostics lsp.Diagnostic[] As they were when the mark was set.
---@field private first integer
---@field private text string
---@field private is_cursor boolean
---@field private extmark integer
local Mark = {}
Mark.__index = Mark

---@param range lsp.Range Empty for a cursor.
---@param diagnostics? lsp.Diagnostic[] By default, all that touch those lines.
---@return footnote.Mark
function Mark.new(buffer, range, diagnostics)
  local first, last = buffers.lines_of(range)
  local lines = vim.api.nvim_buf_get_lines(buffer, first - 1, last, false)
  local name = vim.api.nvim_buf_get_name(buffer)
  return setmetatable({
    buffer = buffer,
    uri = buffers.uri_of(buffer),
    name = name == "" and "[No Name]" or vim.fn.fnamemodify(name, ":~:."),
    diagnostics = diagnostics or buffers.diagnostics(buffer, range),
    first = first,
    text = table.concat(lines, "\n"),
    is_cursor = vim.deep_equal(range.start, range["end"]),
    extmark = vim.api.nvim_buf_set_extmark(buffer, namespace, first - 1, 0, {
      end_row = first + #lines - 2,
      end_col = #lines[#lines],
      invalidate = true,
    }),
  }, Mark)
end

---@param use fun(place: footnote.Place)
---@param on_error? fun(message: string)
function Mark:find(root, use, on_error)
  local is_loaded = vim.api.nvim_buf_is_loaded(self.buffer)
  local at = is_loaded
    and vim.api.nvim_buf_get_extmark_by_id(self.buffer, namespace, self.extmark, { details = true })
  if at and at[1] and not at[3].invalid then
    local last = math.max(at[1], at[3].end_row) + 1
    local uri = buffers.uri_of(self.buffer)
    return use({
      uri = uri,
      label = self.name,
      opens = "file",
      startLine = at[1] + 1,
      endLine = last,
    })
  end
  local argument = { uri = self.uri, startLine = self.first, text = self.text }
  server.request(root, "locate", argument, { on_result = use, on_error = on_error })
end

---@param place footnote.Place Where the mark was found.
---@return table # For a command's argument.
function Mark:argument(place)
  local start = { line = place.startLine - 1, character = 0 }
  local stop = self.is_cursor and start or { line = place.endLine, character = 0 }
  local diagnostics = vim.deepcopy(self.diagnostics, true)
  for _, diagnostic in ipairs(diagnostics) do
    for _, position in pairs(diagnostic.range) do
      position.line = math.max(position.line + place.startLine - self.first, 0)
    end
  end
  return { uri = place.uri, range = { start = start, ["end"] = stop }, diagnostics = diagnostics }
end

return Mark
