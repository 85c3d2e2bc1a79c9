-- What buffers hold, and under which names the server knows them.
local M = {}

local REPOSITORY = { [".git"] = true, [".hg"] = true, [".jj"] = true }
local MESSAGES = { gitcommit = true, gitrebase = true, hgcommit = true, jjdescription = true }

function M.repository_of(path)
  for folder in vim.fs.parents(path) do
    for marker in pairs(REPOSITORY) do
      if vim.uv.fs_stat(vim.fs.joinpath(folder, marker)) then
        -- A home folder kept in git would claim every loose file.
        return folder ~= vim.fs.normalize("~") and folder or nil
      end
    end
  end
end

---@return string? # The path of an ordinary file's buffer.
function M.file_of(buffer)
  local name = vim.api.nvim_buf_is_loaded(buffer) and vim.api.nvim_buf_get_name(buffer) or ""
  if name ~= "" and vim.bo[buffer].buftype == "" and not name:find("^%a[%w+.-]*://") then
    return vim.fs.normalize(name, { expand_env = false })
  end
end

function M.is_message(buffer)
  local file = M.file_of(buffer) or ""
  return MESSAGES[vim.bo[buffer].filetype] or file:find("/%.git/") or file:find("/%.hg/")
end

---The URI by which the server knows a buffer.
function M.uri_of(buffer)
  if M.file_of(buffer) then
    return vim.uri_from_bufnr(buffer)
  end
  -- With its name, the server can still refuse a view of a credential file, such as over scp.
  local name = vim.fs.basename(vim.api.nvim_buf_get_name(buffer)):gsub("?", "_")
  return (name == "" and "untitled:buffer-%d" or "untitled:/buffer-%d/%s"):format(buffer, name)
end

---@param range lsp.Range
---@return integer, integer # Its first and last line, from 1.
function M.lines_of(range)
  local first, stop = range.start.line + 1, range["end"]
  return first, math.max(first, stop.line + math.min(stop.character, 1))
end

---@param range lsp.Range
---@return lsp.Diagnostic[] # Of every source, on those lines. The gravest is first.
function M.diagnostics(buffer, range)
  local first, last = M.lines_of(range)
  local found = vim.tbl_filter(function(diagnostic)
    return diagnostic.lnum < last and diagnostic.end_lnum >= first - 1
  end, vim.diagnostic.get(buffer))
  table.sort(found, function(a, b)
    return a.severity < b.severity or a.severity == b.severity and a.lnum < b.lnum
  end)
  return vim.tbl_map(function(diagnostic)
    local source, code = diagnostic.source, diagnostic.code
    return {
      range = {
        start = { line = diagnostic.lnum, character = math.max(diagnostic.col, 0) },
        ["end"] = { line = diagnostic.end_lnum, character = math.max(diagnostic.end_col, 0) },
      },
      message = diagnostic.message,
      severity = diagnostic.severity,
      source = type(source) == "string" and source or nil,
      code = (type(code) == "string" or type(code) == "number") and tostring(code) or nil,
      relatedInformation = vim.tbl_get(diagnostic, "user_data", "lsp", "relatedInformation"),
    }
  end, found)
end

function M.is_output(buffer)
  return vim.bo[buffer].buftype == "terminal" or vim.bo[buffer].buftype == "quickfix"
end

---@param first integer|false With `last`, lines of the current buffer. By default, all of them.
---@return { name: string, text: string } # As an attachment.
function M.output(first, last)
  local window, pieces = vim.fn.getwininfo(vim.api.nvim_get_current_win())[1], {}
  for _, line in ipairs(vim.api.nvim_buf_get_lines(0, (first or 1) - 1, last or -1, false)) do
    -- A terminal breaks a line at its edge, even within a path. A rule just ends there.
    local is_full = window.terminal == 1 and vim.fn.strwidth(line) == window.width - window.textoff
    table.insert(pieces, is_full and not line:find("([=_-])%1$") and line or line .. "\n")
  end
  return { name = vim.bo.buftype, text = table.concat(pieces) }
end

---A read-only buffer of the plugin's own.
---@param refill fun(buffer: integer) For after :edit, which empties it.
---@return integer
function M.scratch(title, refill)
  if vim.fn.bufexists(title) == 1 then -- Unloaded, or restored with a session.
    vim.api.nvim_buf_delete(vim.fn.bufadd(title), { force = true })
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, title)
  local set = vim.bo[buffer]
  set.modeline, set.modifiable, set.undolevels = false, false, -1
  vim.api.nvim_create_autocmd("BufReadCmd", {
    buffer = buffer,
    callback = function()
      refill(buffer)
    end,
  })
  return buffer
end

---Replace all but the first `kept` lines of a read-only buffer.
function M.write(buffer, kept, lines)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, kept, -1, false, lines)
  vim.bo[buffer].modifiable = false
end

---Attaching takes K over. Where Footnote is the only server, hand it back if there is no answer.
function M.share_keyword_key(client, buffer)
  local mapping = vim.api.nvim_buf_call(buffer, function()
    return vim.fn.maparg("K", "n", false, true)
  end)
  if mapping.buffer ~= 1 or mapping.desc ~= "vim.lsp.buf.hover()" then
    return
  end
  vim.keymap.set("n", "K", function()
    local method, at = "textDocument/hover", vim.lsp.util.make_position_params(0, "utf-8")
    local others = vim.tbl_filter(function(other)
      return other.id ~= client.id
    end, vim.lsp.get_clients({ bufnr = 0, method = method }))
    if #others > 0 then
      return vim.lsp.buf.hover()
    end
    local keys = (vim.v.count > 0 and vim.v.count or "") .. "K"
    local function on_reply(_, hover)
      local now = vim.lsp.util.make_position_params(0, "utf-8")
      if vim.fn.mode(1) ~= "n" or not vim.deep_equal(at, now) then
        return -- The user has moved on.
      elseif type(hover) == "table" then
        return vim.lsp.buf.hover()
      end
      vim.api.nvim_feedkeys(keys, "ni", false)
    end
    if client:is_stopped() or not client:request(method, at, on_reply, 0) then
      on_reply()
    end
  end, { buffer = buffer, desc = mapping.desc })
end

return M
