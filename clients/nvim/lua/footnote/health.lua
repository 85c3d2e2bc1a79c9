local options = require("footnote.options")
local server = require("footnote.server")
local text = require("footnote.text")

local M = {}

local WAIT_MILLISECONDS = 20000

---@param status table The result of `footnote.status`.
---@return string[]
function M.describe(status)
  local voyage, file = status.voyage, status.file
  local size = text.count(status.files, "file") .. ", " .. text.count(status.chunks, "chunk")
  local progress = ("%d of %s"):format(status.done, text.count(status.total, "file"))
  local lines = {
    ("Index: %s, %s"):format(status.state, status.state == "indexing" and progress or size),
    "Folder: " .. table.concat(status.roots, ", "),
    ("Claude: %s, %s"):format(status.models.claude, status.credentials.claude or "no credentials"),
    "Voyage: "
      .. voyage.state
      .. (voyage.total > 0 and (", %d of %d"):format(voyage.done, voyage.total) or ""),
  }
  if file then
    table.insert(lines, ("%s: %s"):format(file.path, file.indexed and "indexed" or file.reason))
  end
  vim.list_extend(lines, status.warnings)
  lines[#lines + 1] = status.lastError and "Last error: " .. status.lastError
  return vim.tbl_map(text.one_line, lines)
end

local function check_server(root)
  local status, failure
  server.request(root, "status", {}, {
    on_result = function(result)
      status = result
    end,
    on_error = function(message)
      failure = message
    end,
  })
  vim.wait(WAIT_MILLISECONDS, function()
    return (status or failure) ~= nil
  end)
  if not status then
    return vim.health.error(failure or "It does not reply.", "Read " .. vim.lsp.log.get_filename())
  end
  for _, line in ipairs(M.describe(status)) do
    vim.health.info(line)
  end
  if status.credentials.claude then
    vim.health.ok("Claude credentials were found.")
  else
    vim.health.warn("Without credentials, answers only list passages.", "Set ANTHROPIC_API_KEY.")
  end
end

function M.check()
  vim.health.start("Footnote")
  local chosen, faults = options.get()
  for _, fault in ipairs(faults) do
    vim.health.error(fault, "See :help footnote-options")
  end
  if not pcall(vim.treesitter.language.inspect, "markdown_inline") then
    vim.health.error("Neovim's Markdown parsers are missing.", "Install a complete Neovim.")
  end
  local program = vim.fn.exepath(chosen.cmd[1])
  if program == "" then
    return vim.health.error(("`%s` was not found."):format(chosen.cmd[1]), server.INSTALL)
  end
  vim.health.ok("The server is " .. program)
  if next(server.running) == nil then
    vim.health.info("No server is running. One starts for a file in a repository, or on :Footnote.")
  end
  for _, root in ipairs(vim.tbl_keys(server.running)) do
    vim.health.start("Server for " .. text.one_line(root))
    check_server(root)
  end
end

return M
