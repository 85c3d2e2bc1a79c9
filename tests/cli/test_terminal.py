"""The commands on a pseudo-terminal."""

import os
import re
import subprocess
from contextlib import suppress

import pytest

from support.claude import Pause, Reply, Text, Tool
from support.files import write
from support.programs import FOOTNOTE
from support.voyage import VoyageStandIn

pty = pytest.importorskip("pty")
LINK = re.compile(r"\x1b]8;[^;]*;([^\x1b]+)\x1b\\(.*?)\x1b]8;;\x1b\\")
ESCAPE = re.compile(r"\x1b]8;.*?\x1b\\|\x1b\[[\d;?]*\w")


def run(*arguments, cwd, env=None, typed="", on_output=lambda seen: None):
    """The exit status and all that was written to the terminal."""
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "NO_COLOR": "", "COLUMNS": "80"} | (env or {})
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([FOOTNOTE, *arguments], cwd=cwd, env=env, **streams) as process:
        os.close(theirs)
        os.write(ours, typed.encode())
        seen = b""
        with suppress(OSError):  # Linux reports the end as an error.
            while data := os.read(ours, 65536):
                seen += data
                on_output(seen)
    os.close(ours)
    return process.returncode, seen.decode()


def links(screen):
    return {(ESCAPE.sub("", text), url) for url, text in LINK.findall(screen)}


def test_an_answer_streams_rendered_with_clickable_references(claude, project):
    pause = Pause()
    text = Text(
        ["It **posts**", pause, " \x1b]0;title\x07 [x](https://example.com)"], cite="post()"
    )
    claude.script(Reply(Tool("read", path="mail.py")), Reply(text))

    def go_on_once_shown(seen):
        if b"\x1b[1mposts" in seen:
            pause.release.set()

    status, screen = run("ask", "Who delivers?", cwd=project, on_output=go_on_once_shown)
    target = f"{(project / 'mail.py').as_uri()}#1"
    assert (status, links(screen)) == (0, {("[1]", target), ("mail.py:1-2", target)})
    shown = ESCAPE.sub("", screen)
    assert "› Read mail.py" in shown
    assert "It posts ␛]0;title␇ [x](https://example.com)[1]" in shown
    assert "2      return letter.post()" in shown
    assert "\x1b" not in shown

    status, screen = run("history", "show", cwd=project)
    assert ESCAPE.sub("", screen).startswith("Who delivers?\r\nAsked ")
    assert ("[1]", target) in links(screen)


@pytest.mark.parametrize("command", ["search", "ask"])
def test_code_is_highlighted_and_cannot_control_the_terminal(root, command):
    write(root, {"a [b] \x1b[2J.py": "def paint():\n    return '\x1b[2J [bold]'\n"})
    status, screen = run(command, "paint", cwd=root)
    assert (status, "\x1b[2J" in screen) == (0, False)
    assert re.search(r"\x1b\[\d+mdef\x1b", screen)
    assert "return '␛[2J [bold]'" in ESCAPE.sub("", screen)
    assert [text for text, _ in links(screen)] == ["a [b] ␛[2J.py:1-2"]


@pytest.mark.parametrize(("typed", "is_sent"), [("\n", False), ("y\n", True)])
def test_an_upload_above_the_cap_is_put_to_the_user(project, typed, is_sent):
    with VoyageStandIn() as voyage:
        env = voyage.env | {"FOOTNOTE_UPLOAD_CAP_TOKENS": "1"}
        status, screen = run("index", cwd=project, env=env, typed=typed)
    assert screen.index("under $0.01") < screen.index("[y/N]")
    assert (status == 0, bool(voyage.requests)) == (is_sent, is_sent)
