"""Failures, stopping, and more than one conversation at a time."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

from support.claude import Cut, Failure, Pause, Reply, Tool
from support.shop import FETCH


def retry(editor, status="complete"):
    with editor.answering(status):
        editor.retry.click()


def test_a_failed_question_is_asked_again_about_the_same_code(editor, claude):
    claude.script(*[Failure(400)] * 3, Reply("Half an answer. ", Cut("drop")))
    editor.ask_about("retry.py", 10, "Is this safe?", "failed")
    editor.open("limits.py", 30)
    editor.box.press("ArrowUp")
    with editor.answering("failed"):
        editor.box.press("Enter")
    expect(editor.answer.locator(".question")).to_have_text("Is this safe?retry.py:10")

    editor.open("retry.py", 10)
    editor.press_ask_key()
    expect(editor.box).to_have_value("Is this safe?")
    expect(editor.retry).to_have_text("Retry")
    with editor.answering("failed"):
        editor.box.press("Enter")

    editor.insert_above("retry.py", 40)
    retry(editor, "partial")
    expect(editor.turns).to_have_count(1)
    expect(editor.answer).to_contain_text(re.compile("Half an answer.*incomplete", re.DOTALL))
    editor.answer.locator(".anchor").click()
    editor.expect_selected("retry.py", 48, FETCH)
    assert all("Is this safe?" in each.text and FETCH in each.text for each in claude.requests)


def test_a_retry_finds_code_that_was_moved_and_refuses_code_that_is_gone(editor, claude):
    claude.script(Failure(400), Reply("Found."))
    editor.ask_about("retry.py", 3, "Why this import?", "failed")
    editor.open("retry.py", 3)
    editor.page.keyboard.press("Control+Shift+K")
    retry(editor, "failed")
    expect(editor.answer).to_contain_text("retry.py:3 is gone")
    editor.open("retry.py", 1)
    editor.page.keyboard.insert_text("import time\n")
    retry(editor)
    expect(editor.answer.locator(".anchor")).to_contain_text("retry.py:1")


def test_an_excluded_file_is_refused(editor, claude):
    editor.ask_about(".env", 1, "What is this?", "failed")
    expect(editor.answer.locator(".note.error")).to_contain_text(".env")
    assert not claude.requests


def test_stop_keeps_the_text_and_lists_all_that_was_sent(editor, claude):
    reads = [Tool("read", path="ceiling.py"), Tool("read", path="broken.json")]
    claude.script(Reply(*reads), Reply("So far so good. ", Pause(), "Never."), Reply("Again."))
    editor.ask_about("retry.py", 18, "Any bugs?", "streaming")
    expect(editor.answer).to_contain_text("So far so good.")
    editor.panel.get_by_role("button", name="Stop").click()
    expect(editor.answer).to_have_attribute("data-status", "cancelled")
    assert claude.hung_up.wait(60)
    for name in ("retry.py:", "ceiling.py:1", "broken.json:1-4"):
        expect(editor.answer.locator(".sent")).to_contain_text(name)

    retry(editor)
    expect(editor.turns).to_contain_text(["So far so good.", "Again."])


def test_a_silence_is_timed_and_has_a_limit(editor, claude, code_server):
    claude.script(Reply(Pause()), Reply(Pause()))
    editor.ask("What is the backoff?", "streaming")
    expect(editor.answer.locator(".working")).to_contain_text(re.compile(r"Claude for \d+ s"))
    editor.box.press("Escape")
    expect(editor.answer).to_have_attribute("data-status", "cancelled")

    with configured(editor, code_server, {"footnote.silenceSeconds": 1}):
        retry(editor, "failed")
    expect(editor.answer.get_by_role("button", name="footnote.silenceSeconds")).to_be_visible()


@contextmanager
def configured(editor, code_server, settings):
    """The model changes too, because the panel shows when the server has heard of that."""
    settings |= {"footnote.model": "claude-other"}
    model = editor.panel.locator(".composer .model")
    code_server.configure(settings)
    expect(model).to_have_text("other")
    yield
    code_server.configure(dict.fromkeys(settings))
    expect(model).not_to_have_text("other")


def test_only_the_conversation_in_view_stops_and_the_other_is_found_streaming(editor, claude):
    pause = Pause()
    claude.script(Reply("First."), Reply("Going ", pause, "on."), Reply("Other ", Pause()))
    editor.ask("Alpha: what is the backoff?")
    editor.ask("And then?", "streaming")
    expect(editor.answer).to_contain_text("Going")
    editor.begin()
    editor.ask("Beta: what is the ceiling?", "streaming")
    expect(editor.answer).to_contain_text("Other")
    editor.box.press("Escape")
    expect(editor.answer).to_have_attribute("data-status", "cancelled")

    editor.reopen("Alpha")
    expect(editor.turns).to_contain_text(["First.", "Going"])
    pause.release.set()
    expect(editor.answer).to_have_attribute("data-status", "complete")
    expect(editor.answer).to_contain_text("Going on.")


def test_a_conversation_that_is_deleted_while_it_streams_stays_gone(editor, claude):
    claude.script(Reply("Kept."), Reply("Doomed ", Pause()))
    editor.ask("Gamma: what is the ceiling?")
    editor.begin()
    editor.ask("Delta: what is the backoff?", "streaming")
    expect(editor.answer).to_contain_text("Doomed")
    editor.begin()

    row = editor.rows.filter(has_text="Delta")
    editor.run("Footnote: Show History")
    row.hover()
    row.get_by_label("Delete Conversation").click()
    editor.page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(row).to_have_count(0)
    assert claude.hung_up.wait(60)
    editor.input.press("Escape")
    editor.run("Footnote: Show History")
    expect(editor.rows.first).to_contain_text("Gamma")
    expect(row).to_have_count(0)


def test_a_failure_out_of_view_leads_back_to_its_question(editor, claude):
    pause = Pause()
    claude.script(Reply(pause, Cut("drop")))
    editor.ask("Epsilon: what is the backoff?", "streaming")
    editor.begin()
    pause.release.set()
    editor.toasts.get_by_role("button", name="Show the Question").click()
    expect(editor.answer).to_contain_text("Epsilon")
    retry(editor)
