-- Which buffers the server hears of, and under which names.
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

---Neovim synchronises only named files, so any other buffer is sent whole with each question.
function M.share(client, buffer)
  if M.file_of(buffer) then
    vim.lsp.buf_attach_client(buffer, client.id)
  elseif vim.api.nvim_buf_is_loaded(buffer) then
    local lines = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
    local document = { uri = M.uri_of(buffer), languageId = "", version = 0, text = lines .. "\n" }
    if vim.b[buffer].footnote_shared == client.id then
      client:notify("textDocument/didClose", { textDocument = { uri = document.uri } })
    end
    vim.b[buffer].footnote_shared = client.id
    client:notify("textDocument/didOpen", { textDocument = document })
  end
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
