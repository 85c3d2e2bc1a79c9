local options = require("footnote.options")
local server = require("footnote.server")
local text = require("footnote.text")

local M = {}

local WAIT_MILLISECONDS = 20000
local MOST_SKIPPED = 5

---@return string[] # Its state, and what can be done about it.
function M.describe_voyage(voyage)
  local lines = { "Voyage: " .. text.one_line(voyage.label) }
  lines[#lines + 1] = voyage.error and "  " .. text.one_line(voyage.error)
  lines[#lines + 1] = voyage.canAllow
      and "  Allow, once you have seen the price: :Footnote voyage on"
    or nil
  lines[#lines + 1] = voyage.canStop and "  Stop: :Footnote voyage off" or nil
  return lines
end

---@param status table The result of `footnote.status`.
---@return string[]
function M.describe(status)
  local file = status.file
  local size = text.count(status.files, "file") .. ", " .. text.count(status.chunks, "chunk")
  local progress = ("%d of %s"):format(status.done, text.count(status.total, "file"))
  local lines = {
    ("Index: %s, %s"):format(status.state, status.state == "indexing" and progress or size),
    "Folder: " .. table.concat(status.roots, ", "),
    ("Claude: %s, %s"):format(status.models.claude, status.credentials.claude or "no credentials"),
  }
  if file then
    table.insert(lines, ("%s: %s"):format(file.path, file.indexed and "indexed" or file.reason))
  end
  for _, skipped in ipairs(vim.list_slice(status.skipped, 1, MOST_SKIPPED)) do
    table.insert(lines, ("Skipped %s: %s"):format(skipped.path, skipped.reason))
  end
  if status.skippedCount > MOST_SKIPPED then
    local more = text.count(status.skippedCount - MOST_SKIPPED, "more file")
    table.insert(lines, ("Skipped %s: see `footnote status` in a shell"):format(more))
  end
  vim.list_extend(lines, status.warnings)
  if status.lastError and status.lastError ~= status.voyage.error then
    table.insert(lines, "Last error: " .. status.lastError)
  end
  return vim.list_extend(vim.tbl_map(text.one_line, lines), M.describe_voyage(status.voyage))
end

local function check_server(root)
  local status, failure = server.wait_for(root, "status", {}, WAIT_MILLISECONDS)
  if not status then
    local advice = { "Run :Footnote restart", "Read " .. vim.lsp.log.get_filename() }
    return vim.health.error(failure or "It does not reply.", advice)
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
  vim.health.info("To try Claude, Voyage and git for real, run :Footnote doctor")
  if next(server.running) == nil then
    vim.health.info("No server is running. One starts for a file in a repository, or on :Footnote.")
  end
  for _, root in ipairs(vim.tbl_keys(server.running)) do
    vim.health.start("Server for " .. text.one_line(root))
    check_server(root)
  end
end

return M
