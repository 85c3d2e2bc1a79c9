"""What a question can be about, and how each kind of source opens."""

import re

from playwright.sync_api import expect

from support.claude import Reply, Text
from support.shop import BACKOFF, CEILING, CELL, POST, WHY


def run_action(editor, title):
    editor.page.locator(".lightBulbWidget:visible, .codicon-gutter-lightbulb").first.wait_for()
    editor.page.keyboard.press("Control+.")
    expect(editor.page.locator(".action-widget .focused")).to_contain_text(title)
    with editor.answering():
        editor.page.keyboard.press("Enter")


def test_a_comment_is_asked_through_a_code_action(editor, claude):
    claude.script(Reply("Three is plenty."))
    editor.open("retry.py", 21)
    run_action(editor, "why three attempts")
    expect(editor.answer).to_contain_text("Three is plenty.")


def test_an_error_is_explained_by_a_quick_fix_or_a_command(editor, claude):
    editor.open("broken.json", 1)
    editor.page.locator(".squiggly-error").first.wait_for()
    with editor.answering():
        editor.run("Footnote: Explain This Error")
    editor.pick(":3:4", re.compile("line 3"))
    editor.expect_at("broken.json", 3)
    run_action(editor, "rror")
    assert ["Expected comma" in request.text for request in claude.requests] == [True, True]


def test_the_terminals_selection_is_attached_and_opens_read_only(editor, claude):
    claude.script(Reply(Text("It timed out.", cite="TimeoutError: 42")))
    editor.page.evaluate("navigator.clipboard.writeText('mine')")
    editor.run("Terminal: Create New Terminal")
    screen = editor.page.locator(".terminal.xterm.focus")
    expect(screen).to_contain_text(re.compile("[$#]"))
    editor.page.keyboard.type("echo TimeoutError: $((6 * 7))\n")
    screen.get_by_text(re.compile(r"TimeoutError:\s42")).click(click_count=3, force=True)
    editor.press_ask_key()
    expect(editor.chips).to_have_text(["terminal, 1 line"])
    with editor.answering():
        editor.box.press("Enter")
    editor.marker(1).click()
    editor.expect_selected("terminal", 1, "TimeoutError: 42")
    assert editor.copied("mine") == "mine"


def test_files_and_selections_are_added_to_a_question(editor, claude):
    claude.script(Reply(Text("It is capped.", cite=CEILING)))
    editor.open("limits.py", 30)
    editor.page.keyboard.press("Control+Shift+End")
    editor.begin("Footnote: Add to the Question")
    options = editor.panel.get_by_role("option")
    editor.box.press_sequentially("Compare @lab")
    expect(options.first).to_have_text("shipping/label.py")
    editor.box.press("Tab")
    editor.box.press_sequentially("and @ceil")
    options.filter(has_text="ceiling.py").click()
    expect(editor.box).to_have_value("Compare @shipping/label.py and @ceiling.py ")
    expect(editor.chips).to_have_text(["limits.py:30-31", "shipping/label.py", "ceiling.py"])
    with editor.answering():
        editor.box.press("Enter")
    assert all(text in claude.requests[0].text for text in (BACKOFF, "def ship(", CEILING))
    expect(editor.chips).to_have_count(0)
    editor.marker(1).click()
    editor.expect_selected("ceiling.py", 1, CEILING)


def test_why_is_this_here_cites_a_commit_that_opens_read_only(editor, claude):
    claude.script(Reply(Text("Calls get dropped.", cite=WHY)))
    editor.open("retry.py", 9)
    with editor.answering():
        editor.run("Footnote: Why Is This Here?")
    expect(editor.answer.locator(".references")).to_contain_text("Try three times")
    editor.marker(1).click()
    expect(editor.code).to_contain_text(re.compile(r"\+\s+for\sattempt\sin\srange\(3\)"))
    expect(editor.cursor).to_contain_text("selected")
    editor.page.keyboard.press("Control+C")
    assert WHY in editor.copied(WHY)
    editor.page.keyboard.type("x")
    expect(editor.page.locator(".monaco-editor-overlaymessage")).to_contain_text("read-only")


def test_a_review_cites_a_changed_line(editor, claude):
    claude.script(Reply(Text("That is long.", cite="CEILING_SECONDS = 9000")))
    editor.open("ceiling.py", 1)
    editor.page.keyboard.press("End")
    editor.page.keyboard.insert_text("00")
    editor.open("limits.py", 1)
    with editor.answering():
        editor.run("Footnote: Review My Changes")
    editor.marker(1).click()
    editor.expect_selected("ceiling.py", 1, f"{CEILING}00")


def test_a_library_is_cited_by_its_version_and_opens_its_source(editor, claude):
    claude.script(Reply(Text("It only says so.", cite="posted to")))
    editor.ask_about("label.py", 5, "What does this call really do?")
    expect(editor.answer.locator(".references")).to_contain_text("courier 4.2.0")
    editor.marker(1).click()
    editor.expect_selected("__init__.py", 4, POST)


def expect_in_cell(editor, text):
    """A notebook's status bar does not show the selection."""
    expect(
        editor.panel.get_by_role("button", name="Ask about sales.ipynb:4-5 (cell 3)")
    ).to_be_visible()
    expect(editor.page.locator(".cell .monaco-editor.focused")).to_contain_text("monthly_revenue")
    editor.page.keyboard.press("Control+C")
    assert editor.copied(text) == text


def test_a_cited_cell_opens_and_an_unsaved_one_is_asked_about(editor, claude):
    claude.script(*[Reply(Text("It adds up.", cite="order.total"))] * 2)
    editor.ask("What does monthly_revenue do?")
    expect(editor.answer.locator(".references")).to_contain_text("cell 3")
    editor.marker(1).click()
    expect_in_cell(editor, CELL)

    editor.page.keyboard.press("Control+End")
    editor.page.keyboard.insert_text(" * 12")
    editor.press_ask_key()
    editor.ask("Is this yearly?")
    assert f"{CELL} * 12" in claude.requests[-1].text
    editor.answer.locator(".anchor").click()
    expect_in_cell(editor, f"{CELL} * 12")


def test_a_model_is_chosen_for_one_question_and_each_answer_has_its_price(editor, claude):
    model = editor.panel.get_by_role("button", name="Model for the next question")
    model.click()
    with editor.composing():
        editor.rows.filter(has_text="opus").first.click()
    expect(model).to_contain_text("opus")
    editor.ask("What is the backoff?")
    expect(editor.answer.locator("footer")).to_contain_text(re.compile(r"opus.*\$"))
    editor.ask("And the ceiling?")
    assert ["opus" in request.body["model"] for request in claude.requests] == [True, False]
    expect(editor.answer.locator(".total")).to_be_visible()
