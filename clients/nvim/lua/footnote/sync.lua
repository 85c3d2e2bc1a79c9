-- Brings the server's copies of buffers up to date, where Neovim's own client does not.
local buffers = require("footnote.buffers")

local M = {}

---@alias footnote.Copies table<integer, { uri: string, tick: integer }> By buffer.

---Neovim looks at a hidden buffer's file only when it is shown again, say after a checkout.
---Until then, its old text would override the disk.
local function sync_file(client, buffer, is_asked_about)
  local holds_only_its_file = not vim.bo[buffer].modified
    and vim.api.nvim_buf_get_offset(buffer, vim.api.nvim_buf_line_count(buffer)) > 1
  -- A question's lines count in the text that the user sees.
  if holds_only_its_file and not is_asked_about then
    if not vim.uv.fs_stat(buffers.file_of(buffer)) then
      return client.attached_buffers[buffer] and vim.lsp.buf_detach_client(buffer, client.id)
    elseif vim.go.autoread and vim.bo[buffer].autoread ~= false then
      vim.cmd.checktime({ tostring(buffer), mods = { emsg_silent = true } })
    end
  end
  if not client.attached_buffers[buffer] then
    vim.lsp.buf_attach_client(buffer, client.id)
  end
end

---Neovim synchronises only named files, so any other buffer is sent whole when it has changed.
---@param copies footnote.Copies
local function sync_copy(client, copies, buffer)
  local now = vim.api.nvim_buf_is_loaded(buffer)
      and not buffers.file_of(buffer)
      and { uri = buffers.uri_of(buffer), tick = vim.b[buffer].changedtick }
    or nil
  if vim.deep_equal(now, copies[buffer]) then
    return
  elseif copies[buffer] then
    client:notify("textDocument/didClose", { textDocument = { uri = copies[buffer].uri } })
  end
  copies[buffer] = now
  if now then
    local lines = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
    local document = { uri = now.uri, languageId = "", version = 0, text = lines .. "\n" }
    client:notify("textDocument/didOpen", { textDocument = document })
  end
end

---@param copies footnote.Copies What this client has been sent.
---@param belongs fun(buffer: integer): boolean
---@param asked_about? integer
function M.run(client, copies, belongs, asked_about)
  for _, buffer in ipairs(vim.tbl_keys(copies)) do
    sync_copy(client, copies, buffer)
  end
  for _, buffer in ipairs(vim.tbl_filter(vim.api.nvim_buf_is_loaded, vim.api.nvim_list_bufs())) do
    if buffer == asked_about or client.attached_buffers[buffer] or belongs(buffer) then
      if buffers.file_of(buffer) then
        sync_file(client, buffer, buffer == asked_about)
      else
        sync_copy(client, copies, buffer)
      end
    end
  end
end

return M
