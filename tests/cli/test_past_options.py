import subprocess

import pytest

from support.claude import Reply, Text
from support.files import write
from support.git import commit, git
from support.programs import FOOTNOTE


def footnote(root, *arguments):
    run = subprocess.run([FOOTNOTE, *arguments], cwd=root, input="", capture_output=True, text=True)
    assert "Traceback" not in run.stderr
    return run.stdout + run.stderr


@pytest.fixture
def wrote(root):
    id = commit(root, "Wait \x1b[31m\n\nIt is polite.", {"a.py": "pause = 1\n"})
    git(root, "remote", "add", "origin", "git@gitlab.com:acme/jobs.git")
    write(root, {"b.py": "fresh = 1\n"})
    return id


def test_lineage(root, wrote):
    label, *rest = footnote(root, "lineage", "a.py:1").splitlines()
    assert label.startswith(f"{wrote[:7]} Wait ␛[31m (Test, ")
    link = f"    https://gitlab.com/acme/jobs/-/commit/{wrote}"
    assert rest == ["    wrote line 1 of a.py", link, "", "    It is polite.", ""]
    assert "line 1 is not committed yet" in footnote(root, "lineage", "b.py:1")
    assert "has no line 9" in footnote(root, "lineage", "a.py:9")


@pytest.mark.parametrize(
    ("arguments", "question"),
    [
        (["Is it safe?", "--diff"], "Is it safe?"),
        (["--diff", "Is it safe?"], "Is it safe?"),
        (["--diff", "HEAD", "Safe"], "Safe"),
        (["--diff"], "Review my changes."),
    ],
)
def test_diff_with_and_without_a_base(root, wrote, claude, arguments, question):
    footnote(root, "ask", *arguments)
    assert claude.requests[0].body["messages"][0]["content"][-1]["text"] == question
    assert "b.py: added, +1 -0" in claude.requests[0].text


def test_an_answer_as_markdown(root, wrote, claude):
    claude.script(Reply(Text("One.", cite="pause = 1")))
    footnote(root, "ask", "How long?", "a.py")
    link = f"https://gitlab.com/acme/jobs/-/blob/{wrote}/a.py#L1-1"
    expected = f"> How long?\n\nOne.[^1]\n\n[^1]: [a.py:1]({link})\n"
    assert footnote(root, "history", "show", "--markdown").startswith(expected)
