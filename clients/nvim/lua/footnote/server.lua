-- One server for each repository, through Neovim's own LSP client.
local buffers = require("footnote.buffers")
local options = require("footnote.options")
local sync = require("footnote.sync")
local text = require("footnote.text")

local M = {}

local STOP_MILLISECONDS = 3000
-- These read no buffer, and some run where no buffer may change.
local NEEDS_NO_SYNC = { files = true, status = true }

M.INSTALL = "Install the server (see :help footnote-install), or set vim.g.footnote.cmd."

---@class footnote.Server
---@field id integer
---@field ready boolean
---@field status? table
---@field calls table<footnote.Call, true> Those with no reply yet.
---@field copies footnote.Copies
---@field waiting function[] Run once the server is ready.

---@class footnote.Call
---@field on_result fun(result: any)
---@field on_error? fun(message: string) By default, the user is told.
---@field on_event? fun(event: table) For the events of `footnote.ask`.
---@field buffer? integer The buffer that the command is about.
---@field answer_id? string
---@field cancel? fun(done?: fun()) `done` runs once the server has finished with it.
---@field is_pending? fun(): boolean

---@type table<string, footnote.Server> By root.
M.running = {}

---@return string? # Its repository, else a folder that is being served and holds it.
local function home_of(buffer)
  local file = buffers.file_of(buffer)
  if file and vim.b[buffer].footnote_root then
    return vim.b[buffer].footnote_root
  end
  local repository = file and buffers.repository_of(file)
  if file and not repository then
    return vim.iter(vim.fs.parents(file)):find(function(folder)
      return M.running[folder] ~= nil
    end)
  end
  return repository
end

---@return string # The folder that questions from this buffer are about.
function M.root_of(buffer)
  local folder = vim.fs.normalize(vim.fn.getcwd(), { expand_env = false })
  return vim.b[buffer].footnote_root
    or home_of(buffer)
    or buffers.repository_of(folder .. "/_")
    or folder
end

---A home folder or a whole disk is no project. There, the open buffers are the workspace.
local function is_project(root)
  return root ~= vim.fs.normalize("~") and root ~= vim.fs.dirname(root)
end

local function belongs(root, buffer)
  if buffers.file_of(buffer) then
    local home = home_of(buffer) or not is_project(root) and root
    return home == root and not buffers.is_message(buffer)
  end
  local is_untitled = vim.api.nvim_buf_get_name(buffer) == "" and vim.bo[buffer].buftype == ""
  return is_untitled and vim.bo[buffer].modified and not is_project(root)
end

function M.status_of(buffer)
  local client = vim.lsp.get_clients({ name = "footnote", bufnr = buffer })[1]
  for _, server in pairs(M.running) do
    if client and server.id == client.id then
      return server.status
    end
  end
end

---Neovim tells a server only of its own diagnostics, but Footnote explains those of others.
local function share_diagnostics(client)
  local request = client.request
  function client:request(method, params, ...)
    if method == "textDocument/codeAction" then
      local found = buffers.diagnostics(vim.uri_to_bufnr(params.textDocument.uri), params.range)
      local context = vim.tbl_extend("force", params.context or {}, { diagnostics = found })
      params = vim.tbl_extend("force", params, { context = context })
    end
    return request(self, method, params, ...)
  end
end

---Neovim 0.12 turns JSON's null into `vim.NIL`, which is true, and 0.11 into nil.
local function without_nulls(value)
  if type(value) == "table" then
    return vim.tbl_map(without_nulls, value)
  elseif value ~= vim.NIL then
    return value
  end
end

---@param call footnote.Call
local function fail(call, message)
  if call.on_error then
    return call.on_error(message)
  end
  text.notify(message, "ERROR")
end

---@param server footnote.Server
local function configuration(root, server)
  local chosen, faults = options.get()
  for _, fault in ipairs(faults) do
    text.notify(fault, "WARN")
  end
  local function from_code_action(name)
    return function(command, context)
      local argument = without_nulls(command.arguments[1])
      require("footnote.commands").from_code_action(name, argument, context.bufnr)
    end
  end
  return {
    name = "footnote",
    cmd = chosen.cmd,
    root_dir = is_project(root) and root or nil,
    init_options = next(chosen.settings) and chosen.settings or nil,
    -- A concealed link target still takes up room in a hover.
    capabilities = { experimental = { footnoteLinks = false } },
    commands = {
      ["footnote.ask"] = from_code_action("ask"),
      ["footnote.related"] = from_code_action("related"),
      ["footnote.show"] = from_code_action("show"),
    },
    handlers = {
      ["footnote/status"] = function(_, status)
        server.status = without_nulls(status)
        vim.api.nvim_exec_autocmds("User", { pattern = "FootnoteStatus", modeline = false })
        vim.cmd.redrawstatus()
      end,
      ["footnote/answerEvent"] = function(_, event)
        for call in pairs(server.calls) do
          if call.answer_id == event.id then
            call.on_event(without_nulls(event))
          end
        end
      end,
    },
    on_attach = vim.schedule_wrap(function(client, buffer)
      return vim.api.nvim_buf_is_loaded(buffer) and buffers.share_keyword_key(client, buffer)
    end),
    on_init = vim.schedule_wrap(function()
      server.ready = true
      for _, send in ipairs(server.waiting) do
        send()
      end
      server.waiting = {}
    end),
    on_exit = vim.schedule_wrap(function()
      if M.running[root] == server then
        M.running[root] = nil
      end
      for _, call in ipairs(vim.tbl_keys(server.calls)) do
        server.calls[call] = nil
        fail(call, "The server stopped. Try again, or see :checkhealth footnote.")
      end
    end),
  }
end

---@return footnote.Server?
local function start(root)
  local server = M.running[root]
  local client = server and vim.lsp.get_client_by_id(server.id)
  if client and not client:is_stopped() then
    return server
  end
  if vim.fn.executable(options.get().cmd[1]) == 0 then
    return nil
  end
  server = { ready = false, calls = {}, copies = {}, waiting = {} }
  local function never()
    return false
  end
  server.id = vim.lsp.start(configuration(root, server), { attach = false, reuse_client = never })
  if not server.id then
    return nil
  end
  M.running[root] = server
  share_diagnostics(vim.lsp.get_client_by_id(server.id))
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if buffers.file_of(buffer) and belongs(root, buffer) then
      vim.lsp.buf_attach_client(buffer, server.id)
    end
  end
  return server
end

---Attach a buffer, starting a server only for a file in a repository.
function M.autostart(buffer)
  local root = home_of(buffer)
  if root and not buffers.is_message(buffer) and (M.running[root] or options.get().autostart) then
    local server = start(root)
    return server and vim.lsp.buf_attach_client(buffer, server.id)
  end
end

function M.restart(root)
  local client = M.running[root] and vim.lsp.get_client_by_id(M.running[root].id)
  if client then
    client:stop()
    vim.defer_fn(function()
      if not client.rpc.is_closing() then
        client.rpc.terminate() -- One that hangs never replies to being shut down.
      end
    end, STOP_MILLISECONDS)
  end
  M.running[root] = nil
  start(root)
end

---Neovim calls no handler for the reply to a cancelled request, but it has an event for it.
local function after_reply(client, id, done)
  if not (id and client.requests[id]) or client:is_stopped() then
    return done()
  end
  vim.api.nvim_create_autocmd("LspRequest", {
    callback = function(event)
      local data = event.data
      if data.client_id == client.id and data.request_id == id and not client.requests[id] then
        vim.schedule(done)
        return true
      end
    end,
  })
end

---Run `footnote.<name>`, once the root's server has started.
---@param call footnote.Call
---@return footnote.Call
function M.request(root, name, argument, call)
  local server, id = start(root), nil
  local client = server and assert(vim.lsp.get_client_by_id(server.id))
  call.answer_id = call.on_event and argument.id

  function call.is_pending()
    return server ~= nil and server.calls[call] ~= nil
  end

  function call.cancel(done)
    if call.is_pending() then
      server.calls[call] = nil
      if id then
        client:cancel_request(id)
      end
    end
    if done then
      after_reply(client, id, done)
    end
  end

  if not server then
    fail(call, ("`%s` was not found. %s"):format(options.get().cmd[1], M.INSTALL))
    return call
  end

  local function on_reply(error, result)
    if server.calls[call] then
      server.calls[call] = nil
      if error then
        return fail(call, error.message)
      end
      call.on_result(without_nulls(result))
    end
  end

  local function send()
    if server.calls[call] then
      if not NEEDS_NO_SYNC[name] then
        sync.run(client, server.copies, function(buffer)
          return belongs(root, buffer)
        end, call.buffer)
      end
      local params = { command = "footnote." .. name, arguments = { argument } }
      id = select(2, client:request("workspace/executeCommand", params, on_reply))
    end
  end

  server.calls[call] = true
  if server.ready then
    send()
  else
    table.insert(server.waiting, send)
  end
  return call
end

---For completion and the health check, which Neovim wants answered at once.
---@return any? result
---@return string? error
function M.wait_for(root, name, argument, milliseconds)
  local result, failure
  local call = M.request(root, name, argument, {
    on_result = function(value)
      result = value
    end,
    on_error = function(message)
      failure = message
    end,
  })
  vim.wait(milliseconds, function()
    return not call.is_pending()
  end, 5)
  call.cancel()
  return result, failure
end

return M
