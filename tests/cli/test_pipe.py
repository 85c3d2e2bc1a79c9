"""The commands as a script or an editor runs them."""

import json
import os
import signal
import subprocess
import sys
from functools import partial

import pytest

from footnote import __version__
from support.claude import Cut, Failure, Pause, Reply, Text
from support.files import write
from support.programs import FOOTNOTE, footnote, footnote_json

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and names")


def start(*arguments, cwd, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([FOOTNOTE, *arguments], cwd=cwd, **pipes | options)


def test_search_rows_open_from_the_current_folder(project, tmp_path):
    rows = footnote("search", "deliver", "--limit", 1, cwd=project / "jobs").stdout
    assert rows == f"..{os.sep}mail.py:1: def deliver(letter):  (deliver)\n"
    found = footnote_json(
        "search", "retry deliver", "--in", "jobs", "--root", project, cwd=tmp_path
    )
    assert {passage["path"] for passage in found["passages"]} == {"jobs/retry.py"}


def test_search_loads_nothing_heavy(project):
    footnote("index", cwd=project)
    result = footnote("search", "deliver", cwd=project, env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"anthropic", "voyageai", "pygls", "psycopg", "mcp", "watchdog", "rich"}


def test_ask_follow_up_and_history(claude, project):
    claude.script(Reply(Text("It returns a[0] <1.", cite="return 1")))
    result = footnote("ask", "Why?", "retry.py:10", cwd=project / "jobs")
    text, references, cost = result.stdout.split("\n\n")
    assert (text, references) == ("It returns a[0] <1.[1]", "[1] retry.py:9-10")
    assert " tokens in, 42 out, $0.0" in cost
    assert (result.returncode, result.stderr) == (0, "")

    write(project, {"jobs/retry.py": "def backoff():\n    return 2\n"})
    result = footnote("ask", "-", "--continue", "--json", cwd=project, stdin="And now?\n")
    id = json.loads(result.stdout)["conversation"][:8]
    assert "return 2" in str(claude.requests[1].body["messages"][2])
    assert footnote("history", cwd=project).stdout.endswith("2 answers  Why? (retry.py:9)\n")
    shown = footnote("history", "show", id, cwd=project).stdout
    assert "[1] jobs/retry.py:1-2 (changed since this answer)" in shown
    assert "> And now?" in shown

    assert footnote_json("clear", cwd=project)["freedBytes"] > 0
    assert footnote("history", "delete", id, cwd=project).stdout == 'Deleted "Why?".\n'
    assert footnote_json("history", cwd=project) == {"conversations": []}


def test_without_credentials_ask_shows_the_passages(project):
    result = footnote("ask", "Who delivers a letter?", cwd=project)
    assert result.returncode == 0
    assert result.stdout.startswith("Claude was not asked")
    assert "[1] mail.py:1-2 (deliver)\n    def deliver(letter):\n" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ask", " "], "The question is empty"),
        (["ask", "Why?", "none.py:1"], "none.py"),
        (["ask", "Why?", "mail.py:3"], "has no line 3"),
        (["ask", "Why?", "mail.py:3:1:"], "has no line 3"),
        (["ask", "Why?", "mail.py:2-1"], "has no lines 2-1"),
        (["ask", "Why?", "jobs"], "--in jobs"),
        (["ask", "Why?", "secret.py"], ".gitignore"),
        (["ask", "Why?", "--continue"], "No conversation is stored"),
        (["search", "x", "--in", "none"], "no folder named none"),
        (["search", "x", "--in", ".."], "outside the workspace"),
        (["search", "x", "--limit", "0"], "The limit must be"),
        (["team", "list"], "FOOTNOTE_TEAM_URL"),
    ],
)
def test_bad_input_gets_one_message(claude, project, arguments, message):
    result = footnote(*arguments, cwd=project)
    assert (result.returncode, result.stdout, claude.requests) == (1, "", [])
    (line,) = result.stderr.splitlines()
    assert line.startswith("Error: ")
    assert message in line


def test_a_failure_of_claude_exits_non_zero_and_keeps_the_text(claude, project):
    claude.script(Failure(401), Reply(Text(["Half", Cut()])))
    refused, cut = (footnote("ask", "retry?", cwd=project) for _ in range(2))
    assert (refused.returncode, refused.stdout, refused.stderr.count("\n")) == (1, "", 1)
    assert "ANTHROPIC_API_KEY" in refused.stderr
    assert (cut.returncode, cut.stdout.split("\n")[0]) == (1, "Half")
    assert cut.stderr.startswith("Error: This answer is partial.")


@posix_only
@pytest.mark.parametrize("ending", ["interrupt", "terminate", "closed pipe"])
def test_a_stopped_answer_is_stored(claude, project, ending):
    claude.script(Reply(Text(["First line.\nSecond", pause := Pause(), " line", Pause()])))
    as_a_background_job = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    with start("ask", "retry?", cwd=project, preexec_fn=as_a_background_job) as process:
        assert process.stdout.readline() == b"First line.\n"
        if ending == "closed pipe":
            process.stdout.close()
            pause.release.set()
            assert (process.wait(60), process.stderr.read()) == (141, b"")
        else:
            process.send_signal(signal.SIGINT if ending == "interrupt" else signal.SIGTERM)
            assert (process.wait(60), process.stderr.read()) == (130, b"Interrupted.\n")
    assert claude.hung_up.wait(60)
    (answer,) = footnote_json("history", "show", cwd=project)["answers"]
    assert answer["status"] == "cancelled"
    assert answer["markdown"].startswith("First line.")


@posix_only
def test_closed_standard_streams_are_no_failure(project):
    command = ["sh", "-c", '"$0" index <&- >&- 2>&-', FOOTNOTE]
    assert subprocess.run(command, cwd=project).returncode == 0


def test_status_shows_the_state_and_the_rule(claude, project):
    write(project, {"logo.png": b"\x89PNG\0\0\0\x01\x02\x03\0"})
    shown = footnote("status", cwd=project).stdout
    assert all(part in shown for part in ("ready, 3 files", "API key found", "logo.png (binary)"))
    assert claude.env["ANTHROPIC_API_KEY"] not in shown
    shown = footnote("status", "secret.py", cwd=project).stdout
    assert shown.startswith("secret.py is not indexed: excluded by `secret.py` in .gitignore")


def test_an_empty_index_is_never_plain_success(root, home):
    result = footnote("index", cwd=write(root, {".footnoteignore": "*\n", "a.py": "a = 1\n"}))
    assert result.stderr.startswith("Warning: Nothing in ")
    assert ".footnoteignore" in result.stderr
    result = footnote("search", "a", cwd=write(home, {"a.py": "a = 1\n"}))
    assert (result.returncode, "is your home folder" in result.stderr) == (1, True)
    assert footnote_json("ask", "Why?", "a.py", cwd=home)["passages"][0]["text"] == "a = 1"


@pytest.mark.skipif(sys.platform != "linux", reason="needs a name that is not UTF-8")
def test_odd_names_and_text_under_the_c_locale(claude, root):
    name = os.fsdecode(b"caf\xe9.py")
    write(root, {name: "# 한국어 \x1b[31m greeting\n"})
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    rows, errors = start("search", "한국어", cwd=root, env=env).communicate()
    assert (rows, errors) == (b"caf\xe9.py:1: " + "# 한국어 ␛[31m greeting\n".encode(), b"")
    answer = footnote_json("ask", "한국어?", name, cwd=root, env=env)
    assert answer["question"] == "한국어?"
    assert answer["references"][0]["uri"].endswith("/caf%E9.py")
    assert footnote_json("ask", "More?", "--continue", cwd=root)["status"] == "complete"


def test_a_missing_extra_is_named(root):
    script = "import sys; sys.modules['mcp'] = None; from footnote.cli import main; main()"
    command = [sys.executable, "-c", script, "mcp"]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert (result.returncode, "Install footnote-lsp[mcp]" in result.stderr) == (1, True)


def test_a_command_ends_cleanly_while_a_thread_is_in_native_code(root):
    script = """if True:
        import threading, time, safetensors
        from footnote.cli import main

        class SlowPath:
            def __fspath__(self):
                entered.set()
                while True:
                    time.sleep(0.0001)

        entered, arguments = threading.Event(), (SlowPath(), "numpy")
        threading.Thread(target=safetensors.safe_open, args=arguments, daemon=True).start()
        entered.wait()
        main()
    """
    command = [sys.executable, "-c", script, "search", " "]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (1, "Error: The query is empty.\n")


def test_version(root):
    assert footnote("--version", cwd=root).stdout == f"footnote {__version__}\n"
