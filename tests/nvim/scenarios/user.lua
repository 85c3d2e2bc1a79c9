-- What a user does and sees, for the scenarios beside this file.
local M = { messages = {}, answers = {} }

vim.notify = function(message)
  table.insert(M.messages, message)
end
vim.api.nvim_create_autocmd("User", {
  pattern = "FootnoteAnswer",
  callback = function(event)
    table.insert(M.answers, event.data)
  end,
})

function M.screen(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), "\n")
end

function M.wait(what, condition)
  local is_met = vim.wait(120000, function()
    return (condition() or vim.v.errmsg:find("%.lua:")) and true
  end, 10)
  assert(not vim.v.errmsg:find("%.lua:"), vim.v.errmsg)
  assert(is_met, ("Waited for %s.\n%s\n%s"):format(what, M.screen(), vim.inspect(M.messages)))
end

function M.same(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect(actual) .. " ~= " .. vim.inspect(expected))
end

function M.holds(text, part)
  assert(text:find(part, 1, true), ("%q is not in:\n%s"):format(part, text))
end

function M.sees(part)
  M.wait(part, function()
    return M.screen():find(part, 1, true)
  end)
end

function M.is_told(part)
  M.wait(part, function()
    return table.concat(M.messages, "\n"):find(part, 1, true)
  end)
end

function M.press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "mtx", false)
end

---Do something that asks a question, and return the answer once it has ended.
function M.answer_to(action)
  local count = #M.answers
  if type(action) == "string" then
    vim.cmd(action)
  else
    action()
  end
  M.wait("an answer", function()
    return #M.answers > count
  end)
  return M.answers[#M.answers]
end

---Press Enter on some text, and return the file and line that it leads to.
function M.follow(text)
  assert(vim.fn.search("\\V" .. text, "cw") > 0, text .. " is not in:\n" .. M.screen())
  M.press("<CR>")
  M.wait("a jump from " .. text, function()
    return vim.bo.filetype ~= "footnote"
  end)
  return { vim.fs.basename(vim.api.nvim_buf_get_name(0)), vim.fn.line(".") }
end

---As `follow`, but it returns the file and all the lines that `gv` then selects.
function M.lines_behind(text)
  local name = M.follow(text)[1]
  M.same(vim.fn.line("."), vim.fn.line("'<"))
  return { name, vim.fn.line("'<"), vim.fn.getline("'<", "'>") }
end

function M.to_answer()
  vim.api.nvim_set_current_win(vim.fn.bufwinid("footnote://answer"))
end

function M.code_action(title)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title == title
    end,
  })
end

---Choose the row that holds this text, in the picker that a command opens. Returns all its rows.
function M.pick(command, text)
  local rows
  vim.ui.select = function(items, options, choose)
    rows = vim.tbl_map(options.format_item or tostring, items)
    choose(vim.iter(items):find(function(item)
      return (options.format_item or tostring)(item):find(text, 1, true)
    end))
  end
  vim.cmd(command)
  M.wait("a picker", function()
    return rows
  end)
  return rows
end

---Press K on a line, and return the hover's text.
function M.hover(line)
  vim.cmd(tostring(line))
  M.press("K")
  M.wait("a hover", function()
    return vim.b.lsp_floating_preview
  end)
  local window = vim.b.lsp_floating_preview
  local text = M.screen(vim.api.nvim_win_get_buf(window))
  vim.api.nvim_win_close(window, true)
  vim.b.lsp_floating_preview = nil
  return text
end

function M.attached()
  M.wait("the server", function()
    return vim.lsp.get_clients({ name = "footnote", bufnr = 0 })[1]
  end)
  M.settle()
end

---Let everything that is already scheduled run.
function M.settle()
  local has_run = false
  vim.schedule(function()
    has_run = true
  end)
  M.wait("the event loop", function()
    return has_run
  end)
end

function M.quickfix(title)
  M.wait("the list " .. title, function()
    return vim.fn.getqflist({ title = 1 }).title == "Footnote: " .. title
  end)
  return vim.tbl_map(function(item)
    return { vim.fs.basename(vim.fn.bufname(item.bufnr)), item.lnum }
  end, vim.fn.getqflist())
end

return M
