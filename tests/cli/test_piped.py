"""Standard input as an attachment."""

import codecs
import json
import subprocess

import pytest

from support.claude import Reply, Text, Tool
from support.files import write
from support.programs import FOOTNOTE, footnote, footnote_json

LOG = "début\nERROR the job gave up at jobs/retry.py:6\n"


def start(project, *arguments, stdin=subprocess.PIPE):
    pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([FOOTNOTE, "ask", "why?", "--json", *arguments], cwd=project, **pipes)


def test_piped_text_is_cited_stored_and_kept_for_follow_ups(project, claude):
    claude.script(Reply(Text("It gave up.", cite="gave up")))
    result = footnote("ask", "why?", "mail.py", "jobs/retry.py:9", cwd=project, stdin=LOG)
    assert "stdin:1-2" in result.stdout
    assert "def deliver" in claude.requests[0].text and "def backoff" in claude.requests[0].text
    footnote("ask", "-c", "shorter, please", cwd=project)
    assert claude.requests[1].text.count("the job gave up at") >= 1
    (reference,) = footnote_json("history", "show", cwd=project)["answers"][0]["references"]
    assert (reference["origin"], reference["state"]) == ("attachment", "current")
    assert reference["text"] == LOG.strip()


def test_claude_can_read_what_was_cut_from_a_log(project, claude):
    log = "".join(f"item {number} is done\n" for number in range(1, 20_000))
    calls = (
        Tool("grep", pattern="item 7777 ", paths=["stdin"]),
        Tool("read", path="stdin", start_line=9000),
    )
    claude.script(
        Reply(*calls), Reply(Text("So.", cite="item 7777 "), Text("And.", cite="item 9001 "))
    )
    shown = footnote("ask", "why?", cwd=project, stdin=log).stdout
    assert "item 7777 " not in claude.requests[0].text
    assert "stdin:7775-7779" in shown and "stdin:9000-9007" in shown


def test_a_follow_up_drops_the_diff_of_a_file_that_has_since_been_excluded(project, claude):
    diff = "--- a/gone.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-Zq7 = 1\n"
    footnote("ask", "review this", cwd=project, stdin=diff)
    write(project, {".footnoteignore": "gone.py"})
    footnote("ask", "-c", "and?", cwd=project)
    assert ["Zq7" in request.text for request in claude.requests] == [True, False]


@pytest.mark.parametrize(
    "data", [codecs.BOM_UTF8 + LOG.encode(), LOG.replace("\n", "\r\n").encode("utf-16")]
)
def test_a_redirected_file_is_attached_as_it_was_saved_though_git_ignores_it(project, data):
    (project / "secret.py").write_bytes(data)
    with (project / "secret.py").open("rb") as file:
        shown, _ = start(project, stdin=file).communicate()
    assert json.loads(shown)["passages"][0]["text"] == LOG.strip()


@pytest.mark.parametrize(("path", "folder"), [("jobs/mail.py", ""), ("b/retry.py", "jobs")])
def test_a_diff_is_withheld_however_its_path_is_written(project, claude, path, folder):
    write(project, {".footnoteignore": "jobs/"})
    diff = f"--- {path}\n+++ {path}\n@@ -1 +0,0 @@\n-Zq7 = 1\n"
    assert "withheld" in footnote("ask", "review this", cwd=project / folder, stdin=diff).stderr
    assert "Zq7" not in claude.requests[0].text


def test_a_redirected_credential_file_is_refused(project):
    with write(project, {".env": "A=1"}).joinpath(".env").open("rb") as file:
        assert b".env is excluded" in start(project, stdin=file).communicate()[1]


def test_an_idle_pipe_says_that_it_is_waited_for(project):
    with start(project) as process:
        assert b"--no-stdin" in process.stderr.readline()
        assert "gave up" in process.communicate(LOG.encode())[0].decode()


def test_no_stdin_leaves_an_open_pipe_alone(project):
    with start(project, "--no-stdin") as process:
        assert json.loads(process.stdout.read())["status"] == "complete"


@pytest.mark.parametrize(
    ("text", "why"),
    [("y\n" * 6_000_000, "10 MB"), ("\0\1" * 99, "not text")],
    ids=["large", "binary"],
)
def test_what_cannot_be_attached_is_refused(project, claude, text, why):
    result = footnote("ask", "why?", cwd=project, stdin=text)
    assert (result.returncode, claude.requests) == (1, []) and why in result.stderr


@pytest.mark.parametrize(("question", "name"), [("why?", "stdin"), ("-", "the question")])
def test_a_guess_at_the_encoding_is_told_to_both(project, claude, question, name):
    command, piped = [FOOTNOTE, "ask", question], LOG.encode("latin-1")
    result = subprocess.run(command, cwd=project, input=piped, capture_output=True, check=True)
    assert f"was guessed: {name} as " in result.stderr.decode()
    assert f"was guessed: {name} as " in str(claude.requests[0].body)
