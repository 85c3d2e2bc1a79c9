-- The subcommands for the server, its index and its set-up.
local buffers = require("footnote.buffers")
local health = require("footnote.health")
local places = require("footnote.places")
local server = require("footnote.server")
local text = require("footnote.text")
local texts = require("footnote.texts")

local M = {}

local PATIENCE_MILLISECONDS = 5000

function M.status(given)
  local is_file = given.buffer and buffers.file_of(given.buffer)
  local call = server.request(
    given.root,
    "status",
    { uri = is_file and buffers.uri_of(given.buffer) },
    {
      on_result = function(status)
        vim.notify(table.concat(health.describe(status), "\n"))
      end,
    }
  )
  vim.defer_fn(function()
    if call.is_pending() then
      text.notify("The server has not replied yet. If it hangs, use :Footnote restart.", "WARN")
    end
  end, PATIENCE_MILLISECONDS)
end

function M.reindex(given)
  server.request(given.root, "reindex", {}, {
    on_result = function(status)
      text.notify(text.count(status.files, "file") .. " indexed.")
    end,
  })
end

function M.voyage(given)
  -- "on" leaves the choice to the server's prompt, which shows the price.
  local calls =
    { [""] = { "status", {} }, on = { "consent", {} }, off = { "consent", { allow = false } } }
  local call = calls[given.words]
  if not call then
    return text.notify("Use :Footnote voyage on, or :Footnote voyage off.", "ERROR")
  end
  server.request(given.root, call[1], call[2], {
    on_result = function(status)
      vim.notify(table.concat(health.describe_voyage(status.voyage), "\n"))
    end,
  })
end

function M.doctor(given)
  text.notify("Checking the set-up…")
  server.request(given.root, "doctor", {}, {
    on_result = function(result)
      places.show({ buffer = texts.buffer(given.root, "doctor", result.report) })
      text.notify(
        result.ok and "All checks passed." or "A check failed.",
        result.ok and "INFO" or "WARN"
      )
    end,
  })
end

function M.restart(given)
  server.restart(given.root)
end

return M
