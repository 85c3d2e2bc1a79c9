import json
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.claude import KEY, Cut, Failure, Pause, Reply, Text, Tool
from support.files import write
from support.programs import FOOTNOTE
from support.voyage import Stall
from support.vscode import CLIENT

pytestmark = pytest.mark.xdist_group("vscode")

DOUBLES = Text("The wait doubles.", cite="2**attempt")


def ask_about(editor, name, line, question, status="complete"):
    editor.open(name, line)
    editor.page.keyboard.press("Control+K")
    editor.page.keyboard.press("A")
    expect(editor.box).to_be_focused()
    expect(editor.box).to_have_attribute("placeholder", "Ask about this code")
    editor.ask(question, status)


def test_an_answer_streams_and_its_footnote_leads_to_the_code(editor, claude):
    pause = Pause()
    ending = "\n\n```python\nfor n in range(3): pass\n```"
    claude.script(Reply(Tool("grep", pattern="attempt")), Reply(DOUBLES, " Next", pause, ending))
    ask_about(editor, "retry.py", 10, "How long does it wait?", "streaming")
    expect(editor.answer).to_contain_text("The wait doubles.")
    expect(editor.answer.locator(".steps")).to_contain_text("attempt")
    pause.release.set()
    expect(editor.answer.locator(".fence .hljs-keyword").first).to_have_text("for")
    expect(editor.answer.locator(".usage")).to_contain_text("84 out")
    expect(editor.answer.locator(".anchor")).to_have_text("retry.py:8-14")

    marker = editor.answer.get_by_role("link", name="Footnote 1")
    marker.hover()
    expect(editor.panel.get_by_role("tooltip")).to_contain_text("return 2**attempt")
    marker.click()
    editor.expect_at("limits.py", 30)
    expect(editor.cursor).to_contain_text("selected")

    editor.answer.locator(".sent summary").click()
    editor.answer.locator(".sent .location", has_text="retry.py").first.click()
    expect(editor.tab).to_contain_text("retry.py")

    editor.answer.get_by_role("button", name="Copy answer").click()
    # `wait_for_function` would take the promise for a true value.
    copied = editor.page.evaluate("""async () => {
        for (let tries = 0; tries < 2000; tries++) {
            const text = await navigator.clipboard.readText().catch(() => "");
            if (text) return text;
            await new Promise((resolve) => setTimeout(resolve, 50));
        }
    }""")
    assert "[^1]: `limits.py:30-31`" in copied


def test_a_follow_up_sees_a_saved_edit_and_the_old_reference_says_so(editor, claude, project):
    write(project, {"quota.py": "def upload_quota():\n    return 1234\n"})
    claude.script(Reply(Text("It is 1234.", cite="return 1234")), Reply("It has grown."))
    ask_about(editor, "quota.py", 2, "What is the upload quota?")
    editor.open("quota.py", 2)
    editor.page.keyboard.press("End")
    editor.page.keyboard.type("5")
    editor.save()
    editor.close_editors()
    expect(editor.answer.locator(".references")).to_contain_text("changed")

    editor.ask("And the upload quota now?")
    expect(editor.answer).to_contain_text("It has grown.")
    assert "It is 1234." in claude.requests[-1].text
    assert "return 12345" in claude.requests[-1].text


def test_a_footnote_follows_its_code_and_works_by_keyboard(editor, claude, project):
    write(project, {"moving.py": "def wandering():\n    return 'nomad'\n"})
    claude.script(Reply(Text("A nomad.", cite="nomad")))
    ask_about(editor, "moving.py", 1, "Who wanders?")
    editor.open("moving.py", 1)
    editor.page.keyboard.press("Control+Shift+Enter")
    editor.page.keyboard.press("Control+Shift+Enter")
    expect(editor.answer.locator(".references")).to_contain_text("moving.py:3-4")
    editor.answer.get_by_role("link", name="Footnote 1").press("Enter")
    editor.expect_at("moving.py", 3)
    editor.save()


def test_stop_hangs_up_and_keeps_the_text_and_retry_asks_again(editor, claude):
    claude.hung_up.clear()
    claude.script(Reply("So far so good. ", Pause(), "Never shown."), Reply("Second try."))
    editor.ask("What is the backoff?", "streaming")
    expect(editor.answer).to_contain_text("So far so good.")
    editor.panel.get_by_role("button", name="Stop").click()
    expect(editor.answer).to_have_attribute("data-status", "cancelled")
    assert claude.hung_up.wait(60)

    editor.answer.get_by_role("button", name="Retry").click()
    expect(editor.answer).to_contain_text("Second try.")
    expect(editor.turns.first).to_contain_text("So far so good.")


def test_failures_are_explained_and_lose_nothing(editor, claude):
    claude.script(Failure(401), Reply("Half an answer. ", Cut("drop")))
    editor.ask("What is the backoff?", "failed")
    expect(editor.answer.locator(".note.error")).to_contain_text("key")
    editor.answer.get_by_role("button", name="Retry").click()
    expect(editor.answer).to_have_attribute("data-status", "partial")
    expect(editor.answer).to_contain_text(re.compile("Half an answer.*incomplete", re.DOTALL))
    expect(editor.turns).to_have_count(1)


def test_an_excluded_file_is_refused(editor, claude):
    ask_about(editor, ".env", 1, "What is this?", "failed")
    expect(editor.answer.locator(".note.error")).to_contain_text(".env")
    assert not claude.requests


def test_an_unsaved_selection_is_asked_about_and_retried(editor, claude):
    cited = Text("Two lines.", cite="second")
    claude.script(Reply(cited), Reply("Again. ", cited))
    editor.run("File: New Untitled Text File")
    editor.expect_at("Untitled", 1)
    editor.page.keyboard.insert_text("first é😀\nsecond")
    editor.page.keyboard.press("Control+A")
    editor.begin("Footnote: Ask About This Code")
    editor.ask("What is this?")
    editor.answer.get_by_role("button", name="Retry").click()
    expect(editor.answer).to_contain_text("Again.")
    expect(editor.answer.locator(".anchor")).to_contain_text(":1-2")
    assert "first é😀\nsecond" in claude.requests[0].text
    editor.answer.locator(".marker").click()
    editor.expect_at("Untitled", 1)
    editor.close_editors("View: Revert and Close Editor")


def test_an_explanation_hovers_and_leads_to_its_conversation(editor, claude):
    claude.script(Reply(Text("It words an error.", cite="failed: {error}")))
    editor.open("retry.py", 18)
    editor.run("Footnote: Explain in a Hover")
    expect(editor.hover).to_contain_text("It words an error.")
    editor.hover.get_by_text("Open the conversation").click()
    expect(editor.answer).to_contain_text("It words an error.")


def test_a_comment_is_asked_through_a_code_action(editor, claude):
    claude.script(Reply("Three is plenty."))
    editor.open("retry.py", 21)
    editor.page.locator(".lightBulbWidget:visible, .codicon-gutter-lightbulb").first.wait_for()
    editor.page.keyboard.press("Control+.")
    expect(editor.page.locator(".action-widget .focused")).to_contain_text("why three attempts")
    editor.page.keyboard.press("Enter")
    expect(editor.answer).to_contain_text("Three is plenty.")


def test_history_and_hover_outlive_a_restart_until_deleted(editor, claude):
    claude.script(Reply(DOUBLES))
    ask_about(editor, "limits.py", 31, "Is this exponential?")
    editor.begin()
    with editor.restarting():
        editor.run("Footnote: Restart the Server")
    editor.open("limits.py", 30)
    editor.run("Show or Focus Hover")
    expect(editor.hover).to_contain_text("The wait doubles.")

    row = editor.rows.filter(has_text="Is this exponential?")
    editor.run("Footnote: Show History")
    row.click()
    expect(editor.answer.locator(".references")).to_contain_text("limits.py:30-31")

    editor.run("Footnote: Show History")
    row.hover()
    row.get_by_label("Delete Conversation").click()
    editor.page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(editor.turns).to_have_count(0)
    expect(row).to_have_count(0)
    editor.input.press("Escape")


def test_search_opens_the_passage(editor):
    editor.run("Footnote: Search Code")
    editor.page.get_by_placeholder("Describe the code").fill("backoff_seconds")
    expect(editor.rows.first).to_contain_text("limits.py")
    editor.input.press("Enter")
    expect(editor.tab).to_contain_text("limits.py")
    expect(editor.cursor).to_contain_text("selected")


def test_hostile_text_is_shown_as_text(editor, claude, project):
    pieces = [
        "<b>bold</b><img src=x onerror=document.body.remove()>",
        "![image](missing.png)",
        "[run](command:workbench.action.files.newUntitledFile)",
        "<command:workbench.action.files.newUntitledFile>",
    ]
    hostile = " ".join(pieces)
    write(project, {"<i>odd.py": f"def odd():\n    return '{hostile}'\n"})
    claude.script(
        Reply(Text(f"{hostile} nowhere.py:12", cite="onerror"), f"\n\n```\n{hostile}\n```")
    )
    ask_about(editor, "<i>odd.py", 1, hostile)
    editor.answer.locator(".references").get_by_role("button", name="Show the code").click()
    for part in (".question", ".markdown p", ".fence", ".excerpt"):
        expect(editor.answer.locator(part)).to_contain_text(hostile)
    expect(editor.answer.locator("img, b, i, a:not(.marker)")).to_have_count(0)
    expect(editor.answer.locator(".marker")).to_have_count(1)

    editor.open("<i>odd.py", 1)
    editor.run("Show or Focus Hover")
    expect(editor.hover).to_contain_text("<b>bold</b>")
    expect(editor.hover.locator("img, b, a[data-href*=newUntitledFile]")).to_have_count(0)

    # The server has made that answer safe already. The panel must not depend on it.
    editor.box.evaluate(
        "(_, data) => dispatchEvent(new MessageEvent('message', {data}))",
        {"type": "conversation", "turns": [raw_turn(f"{hostile} [^7]")]},
    )
    expect(editor.answer.locator(".markdown")).to_have_text(f"{hostile} [^7]")
    expect(editor.answer.locator("img, b, a")).to_have_count(0)


def raw_turn(markdown):
    empty = {name: [] for name in ("references", "passages", "steps", "notices")}
    return {"id": "raw", "question": "?", "status": "complete", "markdown": markdown} | empty


def test_a_workspace_chooses_no_program_or_setting(editor, claude, project):
    editor.ask("What is the backoff?")
    assert claude.requests[-1].body["model"] != "chosen-by-the-workspace"
    assert not list(project.glob("bin/*.ran"))
    sections = json.loads((CLIENT / "package.json").read_text())["contributes"]["configuration"]
    assert {s["scope"] for each in sections for s in each["properties"].values()} == {"machine"}


def test_without_a_key_the_passages_are_the_answer(editor, claude, code_server):
    with editor.restarting():
        editor.set_key("Anthropic API key", "")
    editor.ask("Where is backoff_seconds?")
    expect(editor.answer).to_contain_text("Claude was not asked")
    expect(editor.answer.locator(".references")).to_contain_text("return 2**attempt")
    assert not claude.requests
    with editor.restarting():
        editor.set_key("Anthropic API key", KEY)
    for folder, _, names in os.walk(code_server.data):
        for path in (Path(folder, name) for name in names):
            with suppress(FileNotFoundError):  # The editor is still running.
                assert not path.is_file() or KEY.encode() not in path.read_bytes(), path


def test_code_goes_to_voyage_only_after_a_yes(editor, voyage):
    voyage.script.append(stall := Stall())
    with editor.restarting():
        editor.set_key("Voyage API key", voyage.env["VOYAGE_API_KEY"])
    question = editor.toasts.filter(has_text="to Voyage")
    expect(question).to_contain_text("tokens")
    assert not voyage.sent()
    question.get_by_role("button", name="Yes").click()
    expect(editor.status).to_contain_text(re.compile(r"Voyage \d+%"))
    stall.release.set()
    expect(editor.status).not_to_contain_text("Voyage")
    assert any("2**attempt" in text for text in voyage.bought())
    editor.run("Footnote: Stop Uploads to Voyage")
    expect(editor.toasts.filter(has_text="no longer sent")).to_be_visible()


def test_a_missing_server_is_installed_and_then_upgraded(editor, code_server, programs, project):
    (programs / "footnote").unlink()
    editor.run("Footnote: Restart the Server")
    editor.toasts.get_by_role("button", name="Install").click()
    expect(editor.toasts.filter(has_text="needs uv")).to_contain_text("Python 3.11 to 3.13")
    assert not list(project.glob("bin/*.ran"))

    # In place of uv, which would download every dependency: links to the server under test.
    mkdir, link = shutil.which("mkdir"), shutil.which("ln")
    script = f"""#!/bin/sh
        echo "$@" >> "$0.calls"
        [ "$1" = venv ] || exit 0
        for folder; do :; done
        {mkdir} "$folder/bin"
        {link} -s "{FOOTNOTE}" "$folder/bin/footnote"
        {link} -s "{FOOTNOTE}" "$folder/bin/python"
    """
    (write(programs, {"uv": script}) / "uv").chmod(0o755)
    (wheel,) = code_server.home.glob("extensions/footnote.*/dist/*.whl")

    def installs():
        return (programs / "uv.calls").read_text().count(str(wheel))

    with editor.restarting():
        editor.toasts.get_by_role("button", name="Try Again").click()
    with editor.restarting():
        editor.run("Footnote: Restart the Server")
    assert installs() == 1

    wheel.write_bytes(wheel.read_bytes() + b"\0")
    with editor.restarting():
        editor.run("Footnote: Restart the Server")
    assert installs() == 2
