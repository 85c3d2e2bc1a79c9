"""Keys, settings, status and the installer: each says what happened, and what to do next."""

import json
import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

import psutil
from playwright.sync_api import expect

from footnote.base.settings import Settings
from footnote.base.wire import camel_case
from support.claude import KEY, Failure
from support.files import write
from support.programs import FOOTNOTE
from support.voyage import Stall
from support.vscode import CLIENT

ANTHROPIC = "Anthropic API key"


def choose(editor, row):
    editor.status.click()
    # The last row comes from the server, and moves the others.
    expect(editor.page.locator(".quick-input-progress.active")).to_have_count(0)
    editor.rows.filter(has_text=row).click()


def test_every_setting_is_offered_and_only_to_the_user():
    sections = json.loads((CLIENT / "package.json").read_text())["contributes"]["configuration"]
    offered = {name: each for section in sections for name, each in section["properties"].items()}
    names = {camel_case(name) for name in Settings.__annotations__ if not name.endswith("api_key")}
    assert set(offered) >= {f"footnote.{name}" for name in (*names, "serverPath")}
    assert {each["scope"] for each in offered.values()} == {"machine"}


def test_only_the_user_widens_what_is_sent(editor, claude, project, code_server):
    editor.ask("What does tariff_for_zone do?")
    assert claude.requests[-1].body["model"] != "chosen-by-the-workspace"
    assert "zone * 7" not in claude.requests[-1].text
    assert not list(project.glob("bin/*.ran"))

    code_server.configure({"footnote.include": ["generated/"], "footnote.maxToolRounds": -1})
    editor.toast("is not valid").get_by_role("button", name="Open footnote.maxToolRounds").click()
    expect(editor.page.locator(".settings-editor")).to_contain_text("Max Tool Rounds")
    editor.ask("And what does tariff_for_zone return?")
    assert "zone * 7" in claude.requests[-1].text
    code_server.configure({"footnote.include": None, "footnote.maxToolRounds": None})


def test_an_error_names_the_editors_setting(editor, claude):
    claude.script(Failure(404))
    editor.ask("What is the backoff?", "failed")
    expect(editor.answer.locator(".note.error")).to_contain_text("footnote.model")
    expect(editor.answer.get_by_role("button", name="Open footnote.model")).to_be_visible()


def test_the_walkthrough_leads_from_no_key_to_an_answer(editor, claude, code_server):
    editor.set_key(ANTHROPIC, "")
    editor.ask("Where is backoff_seconds?")
    expect(editor.answer).to_contain_text("Claude was not asked")
    expect(editor.answer.locator(".references")).to_contain_text("return 2**attempt")
    assert not claude.requests

    editor.panel.locator(".banner").get_by_role("button", name="Get Started").click()
    steps = editor.page.locator(".getting-started-step")
    expect(steps.first.locator(".codicon.complete")).to_be_visible()
    steps.get_by_text("Connect to Claude").click()
    steps.get_by_role("button", name="Set an API Key").click()
    with editor.restarting():
        editor.enter_key(ANTHROPIC, KEY)
    with editor.answering():
        editor.toast("key is saved").get_by_role("button", name="Retry").click()
    expect(editor.answer).to_contain_text("This is a scripted answer.")
    expect(steps.filter(has_text="first question").locator(".codicon.complete")).to_be_visible()

    for folder, _, names in os.walk(code_server.data):
        for path in (Path(folder, name) for name in names):
            with suppress(FileNotFoundError):  # The editor is still running.
                assert not path.is_file() or KEY.encode() not in path.read_bytes(), path


def test_the_doctor_reports_in_a_tab(editor, claude):
    editor.run("Footnote: Check the Set-up (Doctor)")
    expect(editor.toast("Every check passed")).to_be_visible()
    expect(editor.code).to_contain_text("Claude")
    assert claude.requests and not any("backoff" in each.text for each in claude.requests)


def test_skipped_files_are_listed_with_their_reasons(editor):
    choose(editor, "skipped")
    expect(editor.rows.first).to_contain_text(re.compile("bundle.js.*minified"))


def test_a_hung_server_still_has_a_menu_that_restarts_it(editor, code_server):
    children = code_server.process.children(recursive=True)
    (server,) = (each for each in children if is_server(each))
    server.suspend()
    editor.status.click()
    with editor.restarting():
        editor.rows.filter(has_text="not responding").click()
    server.wait(60)
    editor.ask("What is the backoff?")


def test_a_server_that_hangs_as_it_starts_can_be_replaced(editor, code_server, tmp_path):
    silent = write(tmp_path, {"silent": '#!/bin/sh\nwhile read -r _; do echo > "$0.ran"; done\n'})
    (silent / "silent").chmod(0o755)
    code_server.configure({"footnote.serverPath": str(silent / "silent")})
    editor.wait_for_status("Starting")
    deadline = time.monotonic() + 60
    while not (silent / "silent.ran").exists():
        assert time.monotonic() < deadline
        editor.page.wait_for_timeout(50)
    code_server.configure({"footnote.serverPath": None})
    editor.wait_for_status("Ready")
    expect(editor.toasts).to_have_count(0)


def is_server(process):
    with suppress(psutil.Error):
        return process.cmdline()[-1:] == ["lsp"] and process.parent().cmdline()[-1:] != ["lsp"]


def test_each_of_voyages_states_is_shown_with_its_next_step(editor, voyage):
    editor.set_key("Voyage API key", voyage.env["VOYAGE_API_KEY"])
    question = editor.toast("to Voyage,")
    expect(question).to_contain_text("tokens")
    editor.wait_for_status("Not allowed yet")
    question.get_by_role("button", name="No,").click()
    editor.wait_for_status("Declined")
    assert not voyage.sent()

    voyage.script.append(stall := Stall())
    choose(editor, "Allow Uploads")
    question.get_by_role("button", name="Yes").click()
    expect(editor.status).to_contain_text(re.compile(r"Voyage \d+%"))
    stall.release.set()
    editor.wait_for_status("Up to date")
    assert any("2**attempt" in text for text in voyage.bought())

    choose(editor, "Stop Uploads")
    editor.wait_for_status("Withdrawn")
    editor.set_key("Voyage API key", "")


def test_a_missing_server_is_installed_once_and_upgraded(editor, code_server, programs, project):
    (programs / "footnote").unlink()
    editor.run("Footnote: Restart the Server")
    editor.toasts.get_by_role("button", name="Install").click()
    expect(editor.toast("needs uv")).to_contain_text("Python 3.11 or later")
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

    install = editor.panel.locator(".banner").get_by_role("button", name="Install")
    install.evaluate("button => { button.click(); button.click(); }")
    installed = editor.toast("server is installed")
    expect(installed.get_by_role("button", name="Ask a Question")).to_be_visible()
    with editor.restarting():
        editor.run("Footnote: Restart the Server")
    assert installs() == 1
    assert "--python >=3.11 " in (programs / "uv.calls").read_text()

    wheel.write_bytes(wheel.read_bytes() + b"\0")
    with editor.restarting():
        editor.run("Footnote: Restart the Server")
    assert installs() == 2
    (programs / "footnote").symlink_to(FOOTNOTE)
