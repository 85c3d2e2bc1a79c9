"""The plugin in headless Neovim, against the real server. The scenarios are in Lua."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.claude import Cut, Failure, Pause, Reply, Text, Tool
from support.files import write
from support.git import commit, git
from support.libraries import make_environment, pip_install
from support.lsp import BACKOFF, PROJECT
from support.notebooks import CHURN
from support.programs import FOOTNOTE, require
from support.voyage import VoyageStandIn

PLUGIN = Path(__file__).parents[2] / "clients" / "nvim"
SCENARIOS = Path(__file__).parent / "scenarios"


def nvim(*arguments, cwd):
    env = {
        "PATH": f"{Path(FOOTNOTE).parent}{os.pathsep}{os.environ['PATH']}",
        "LUA_PATH": f"{SCENARIOS}/?.lua;;",
        "PLUGIN": str(PLUGIN),
        "PYTHON": sys.executable,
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


def test_links_follow_their_code_in_answers_of_real_shapes(repository, claude):
    items = [Text(f"- Step {n} reads `a[{n}]` in pkg/__init__.py.\n") for n in range(1, 41)]
    claude.script(
        Reply(
            "## How it waits\n\n| Name | Role |\n|---|---|\n",
            Text("| `delay_for` | The pause |\n", cite="2**attempt"),
            "\n",
            Text("It tries thrice", cite="range(3)"),
            ", and then gives up.\n\n> As in:\n> ```lua\n> local x = a[1]\n> ```\n\n",
            *items,
        ),
        Reply(Tool("read", path="docs/colours.md"), Tool("read", path="nowhere.py")),
        Reply(Text("It doubles.", cite="2**attempt"), Text([" So far. ", Pause()])),
    )
    play("moved_lines", repository)


def test_a_failed_question_is_asked_again_about_the_same_code(repository, claude):
    refusal = Failure(401, "invalid key")
    claude.script(*[refusal] * 4, Reply("At last."), Reply(Text(["Half of ", "it. ", Cut()])))
    play("failures", repository)
    assert [request.body["model"] == "claude-opus-5-5" for request in claude.requests[:5]] == [
        *[False] * 4,
        True,
    ]


def test_silence_is_shown_until_text_comes(repository, claude, tmp_path, monkeypatch):
    def once_it_was_seen(_):
        while not (tmp_path / "seen").exists() and not claude.hung_up.wait(0.01):
            pass
        return Reply(Text(["Here. ", Pause()]))

    monkeypatch.setenv("SEEN", str(tmp_path / "seen"))
    claude.script(once_it_was_seen)
    try:
        play("waiting", repository)
    finally:
        claude.hung_up.set()


def test_conversations_run_stop_and_go_on_their_own(repository, claude):
    unending = (Reply(Text([f"{name} runs. ", Pause()])) for name in ("Beta", "Gamma", "Delta"))
    claude.script(Reply("Alpha ends."), *unending, Failure(401))
    play("conversations", repository)


def test_a_question_carries_errors_logs_and_files(repository, claude):
    write(repository, {"docs/two words.md": "Mauve.\n"})
    claude.script(
        Reply(Text("It is unset.", cite="undefined name")),
        Reply("From the action."),
        Reply("In passing."),
        Reply(Text("The disk filled.", cite="No space left"), Text(" Mauve.", cite="Mauve.")),
        Reply(Text("It timed out.", cite="TimeoutError")),
    )
    play("carrying", repository)
    error, action, passing, log, terminal = (request.text for request in claude.requests)
    assert all("undefined name" in text for text in (error, action, passing))
    assert "far away" not in error + action + passing
    assert "Teal." in log and "LIMIT = 30" in log
    assert f"{'deep/' * 30}retry.py" in terminal and "not selected" not in terminal


def test_commits_and_changes_open_and_an_answer_is_shared(root, claude, monkeypatch):
    commit(root, "Start", PROJECT | {"backoff.py": BACKOFF.replace("min(2**attempt, LIMIT)", "1")})
    capped = commit(root, "Cap the wait\n\nThe gateway hangs up.", {"backoff.py": BACKOFF})
    git(root, "remote", "add", "origin", "https://github.com/acme/shop.git")
    git(root, "update-ref", "refs/remotes/origin/main", capped)
    monkeypatch.setenv("CAPPED", capped)
    why = Reply(Text("For the gateway.", cite="hangs up"), Text(" See.", cite="2**attempt"))
    review = Reply(Text("Too many tries.", cite="range(300)"))
    claude.script(why, why, review, review)
    play("git", root)


def test_a_library_and_a_notebook_open_at_their_lines(repository, claude, tmp_path, monkeypatch):
    # As under pyenv or Homebrew, the library lies in a repository of its own.
    environment = tmp_path / "elsewhere" / "environment"
    source = {"mailer.py": "import os\n\n\ndef post(letter):\n    return letter.stamp\n"}
    pip_install(make_environment(environment), "Mailer", "1.2", source)
    git(environment.parent, "init")
    monkeypatch.setenv("VIRTUAL_ENV", str(environment))
    uses = "from mailer import post\n\n\ndef notify(letter):\n    post(letter)\n"
    write(repository, {"notify.py": uses, "churn.ipynb": CHURN})
    claude.script(
        Reply(Text("It stamps.", cite="letter.stamp")),
        Reply(Text("It divides.", cite="rows.left / rows.all")),
    )
    play("other_sources", repository)


def test_a_server_that_hangs_is_told_of_and_replaced(repository):
    play("hanging", write(repository, {"logo.png": b"\x89PNG\0\0"}))


def test_search_is_of_this_query_and_of_the_files_as_they_are(repository):
    play("search", repository)


def test_two_roots_of_one_name_are_told_apart(root, claude):
    for team in ("red", "blue"):
        commit(write(root / team / "app", {"shared.py": f"colour = '{team}'\n"}), "Start")
    play("roots", root)


def test_with_no_folder_the_open_buffers_are_the_workspace(home, claude):
    claude.script(Reply(Text("Here.", cite="never_saved")))
    play("no_folder", write(home, {"private.py": "def never_saved_either(): pass\n"}))
    assert "never_saved_either" not in claude.requests[0].text


def test_each_state_of_voyage_is_shown_with_its_next_step(repository, monkeypatch):
    with VoyageStandIn() as voyage:
        for name, value in voyage.env.items():
            monkeypatch.setenv(name, value)
        play("voyage", repository)
    assert voyage.requests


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
