-- The subcommands that list code without asking Claude.
local buffers = require("footnote.buffers")
local places = require("footnote.places")
local server = require("footnote.server")
local text = require("footnote.text")

local M = {}

---@type footnote.Call? A slow reply must not replace the list of a later one.
local latest

local function list(given, name, argument, title)
  if latest then
    latest.cancel()
  end
  latest = server.request(given.root, name, argument, {
    buffer = argument.uri and given.buffer,
    on_result = function(found)
      if #found.passages > 0 then
        places.quickfix(title, found.passages, { root = given.root, is_located = true })
      else
        table.insert(found.notices, 1, "Nothing was found.")
      end
      text.notices(found.notices)
    end,
  })
end

function M.search(given)
  text.with_words(given.words, { prompt = "Search: " }, function(query)
    list(given, "search", { query = query, limit = 20 }, query)
  end)
end

function M.related(given)
  if text.needs_code(given) then
    list(
      given,
      "related",
      { uri = buffers.uri_of(given.buffer), range = given.range },
      "related code"
    )
  end
end

return M
