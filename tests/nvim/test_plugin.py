"""The plugin in headless Neovim, against the real server. The scenarios are in Lua."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.claude import Pause, Reply, Text
from support.files import write
from support.lsp import PROJECT
from support.programs import FOOTNOTE, require

PLUGIN = Path(__file__).parents[2] / "clients" / "nvim"
SCENARIOS = Path(__file__).parent / "scenarios"


def nvim(*arguments, cwd):
    env = {
        "PATH": f"{Path(FOOTNOTE).parent}{os.pathsep}{os.environ['PATH']}",
        "LUA_PATH": f"{SCENARIOS}/?.lua;;",
        "PLUGIN": str(PLUGIN),
    }
    command = [require("nvim"), "--headless", "-n", "-i", "NONE", *arguments]
    result = subprocess.run(
        command, cwd=cwd, env=os.environ | env, capture_output=True, text=True, timeout=600
    )
    assert result.returncode == 0 and "stack traceback" not in result.stderr, result.stderr
    return result.stderr


def play(scenario, root):
    load = "lua vim.opt.runtimepath:append(vim.env.PLUGIN)"
    nvim("--clean", "--cmd", load, "-l", SCENARIOS / f"{scenario}.lua", cwd=root)


@pytest.fixture
def repository(root):
    subprocess.run([require("git"), "init", "-q", root], check=True)
    return write(root, PROJECT | {".env": "TOKEN=1\n"})


def test_ask_stream_jump_follow_up_hover_and_see_a_saved_edit(repository, claude):
    claude.script(
        Reply(Text("It doubles.", cite="2**attempt")),
        Reply(Text("Sevenfold.", cite="7**attempt")),
        Reply(Text(["So far. ", Pause()])),
    )
    play("main_flow", repository)
    assert claude.hung_up.wait(60)


def test_the_other_commands_and_the_health_check(repository, claude):
    play("other_commands", repository)
    assert not any("TOKEN=1" in request.text for request in claude.requests)


def test_when_the_server_starts(root):
    subprocess.run([require("git"), "init", "-q", root / "repository"], check=True)
    files = {"loose.py": "x = 1\n", "repository/first.py": "", "repository/no_file_type": "word\n"}
    play("starting", write(root, files))


def test_no_text_runs_as_a_command_or_modeline(repository, claude):
    name = "a $HOME `x` %#é [1].py" + ("" if os.name == "nt" else "|let g:ran=1")
    write(repository, {name: "def hazard():\n    pass\n"})
    text = "vim: set textwidth=17 :\n\nLike `[^1]` in code.\n\n"
    claude.script(Reply(text, Text("Real.", cite="def hazard")))
    play("hostile", repository)


def test_the_help_tags_are_current(tmp_path):
    """They are committed, because no plugin manager builds them for a subfolder."""
    shutil.copytree(PLUGIN / "doc", tmp_path / "doc")
    nvim("--clean", "+helptags doc", "+quit", cwd=tmp_path)
    assert (tmp_path / "doc/tags").read_text() == (PLUGIN / "doc/tags").read_text()
