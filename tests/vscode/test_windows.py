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


def test_each_path_names_its_root(editor, claude, tmp_path):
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
