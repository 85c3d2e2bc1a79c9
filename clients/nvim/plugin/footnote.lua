if vim.g.loaded_footnote then
  return
end
vim.g.loaded_footnote = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("Footnote needs Neovim 0.11 or later.", vim.log.levels.ERROR)
  return
end

vim.api.nvim_create_user_command("Footnote", function(call)
  require("footnote.commands").run(call)
end, {
  desc = "Ask Claude about this code",
  nargs = "*",
  range = true,
  bang = true,
  complete = function(word, line, column)
    return require("footnote.commands").complete(word, line:sub(1, column))
  end,
})

local mapped = "ask explain error why review related followup search references history stop"
  .. " status reindex"
local takes_range = { ask = true, explain = true, error = true, why = true, related = true }
for name in vim.gsplit(mapped, " ") do
  local plug, options =
    "<Plug>(footnote-" .. name .. ")", { silent = true, desc = "Footnote " .. name }
  vim.keymap.set("n", plug, "<Cmd>Footnote " .. name .. "<CR>", options)
  if takes_range[name] then
    vim.keymap.set("x", plug, ":Footnote " .. name .. "<CR>", options)
  end
end
vim.keymap.set("n", "<Plug>(footnote-ask-workspace)", "<Cmd>Footnote! ask<CR>", {
  desc = "Footnote ask about the workspace",
})

-- Scheduled, so that the file type is known and start-up does not wait.
local autostart = vim.schedule_wrap(function(buffer)
  require("footnote.server").autostart(buffer)
end)

-- Not FileType, which misses files that have none.
vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufFilePost", "BufWritePost" }, {
  group = vim.api.nvim_create_augroup("footnote", {}),
  callback = function(event)
    autostart(event.buf)
  end,
})

-- A plugin manager may load this file late.
for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
  if vim.api.nvim_buf_is_loaded(buffer) then
    autostart(buffer)
  end
end
