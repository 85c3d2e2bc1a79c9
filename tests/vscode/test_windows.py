"""A reloaded window, one with several folders, and one with none."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from support.claude import Reply, Text
from support.files import write
from support.shop import BACKOFF


@pytest.fixture(autouse=True)
def nothing_planted(project):
    """The project's `bin` is on PATH, and is passed over only while the project is open."""
    shutil.rmtree(project / "bin", ignore_errors=True)


def test_a_reload_keeps_the_conversation_and_what_was_being_typed(editor, claude):
    claude.script(Reply(Text("It doubles.", cite="2**attempt")), Reply("It still does."))
    editor.ask_about("limits.py", 31, "Is this exponential?")
    editor.box.fill("And for large")
    with editor.page.expect_navigation():
        editor.run("Developer: Reload Window")
    expect(editor.answer).to_contain_text("It doubles.")
    expect(editor.box).to_have_value("And for large")
    editor.marker(1).click()
    editor.expect_selected("limits.py", 30, BACKOFF)
    with editor.answering():
        editor.retry.click()
    expect(editor.answer.locator(".question")).to_have_text("Is this exponential?limits.py:30-31")


def test_each_path_names_its_root(open_window, claude, tmp_path):
    editor = open_window
    texts = {name: f"def shared_{name}():\n    return '{name} side'" for name in ("web", "api")}
    folders = {"folders": [{"path": f"{name}/app"} for name in texts]}
    files = {f"{name}/app/shared.py": f"{text}\n" for name, text in texts.items()}
    write(tmp_path, files | {"two.code-workspace": json.dumps(folders)})
    editor.load(f"workspace={tmp_path / 'two.code-workspace'}")
    editor.reset()
    claude.script(Reply(Text("One.", cite="web side"), " ", Text("Two.", cite="api side")))
    editor.ask("How do shared_web and shared_api differ?")
    labels = editor.answer.locator(".references .path")
    expect(labels).to_have_text(["web/app/shared.py:1-2", "api/app/shared.py:1-2"])
    assert "web/app/shared.py" in claude.requests[0].text
    editor.marker(2).click()
    editor.expect_selected("shared.py", 1, texts["api"])
    expect(editor.code).to_contain_text("shared_api")


def test_with_no_folder_the_open_buffers_are_the_workspace(open_window, claude):
    editor = open_window
    text = "def parse_invoice(é):\n    return 'total'"
    editor.load("ew=true")
    expect(editor.status.locator(".codicon-check")).to_be_visible()
    expect(editor.toasts).to_have_count(0)
    editor.reset()
    editor.run("File: New Untitled Text File")
    editor.expect_at("Untitled", 1)
    editor.page.evaluate("text => navigator.clipboard.writeText(text)", text)
    editor.page.keyboard.press("Control+V")
    expect(editor.code).to_contain_text("total")
    claude.script(Reply(Text("It is a stub.", cite="'total'")))
    editor.begin("Footnote: Ask About the Workspace")
    editor.ask("What does parse_invoice do?")
    editor.marker(1).click()
    editor.expect_selected("Untitled", 1, text)
    editor.run("Footnote: Search Code")
    editor.page.get_by_placeholder("Describe the code").fill("invoice")
    expect(editor.rows.first).to_contain_text("Untitled-1")
