local M = {}

---Optional: the same as setting `vim.g.footnote`.
---@param options? footnote.Options
function M.setup(options)
  vim.g.footnote = options
end

---The index's state, for a status line. Empty when there is nothing to say.
---@return string
function M.status()
  local status = require("footnote.server").status_of(0)
  if status and status.state == "indexing" then
    return ("Footnote: indexing %d/%d"):format(status.done, status.total)
  elseif status and status.voyage.state == "embedding" then
    return "Footnote: Voyage " .. status.voyage.label
  end
  return ""
end

return M
