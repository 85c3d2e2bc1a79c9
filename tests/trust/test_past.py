"""The past leaks nothing, and a repository's own configuration runs nothing."""

import json
import os

import pytest
from mcp import Client, StdioServerParameters

from support.claude import Reply, Text, Tool
from support.files import write
from support.fronts import Terminal
from support.git import commit, git
from support.history import stored_records
from support.lsp import Editor, ServerError, at
from support.programs import FOOTNOTE

MARKER = "Zq7marker9Xv"
TOKEN = "ghp_" + MARKER * 3
BODY = [f"MIIEvQIBADANBgkqhkiG9w0BAQEFAASC{MARKER}{n:020}" for n in range(30)]
CARGO = "".join(f"cargo_{n} = load_the_cargo({n})\n" for n in range(9))
MESSAGE = f"""Sound the horn

Asked for by {MARKER}@example.com, with lodash@4.17.21 and {TOKEN}.

Signed-off-by: Ada <{MARKER}@laptop>
Co-authored-by: bot[bot] <1+{MARKER}[bot]@users.noreply.example.com>
"""


def key(lines):
    return "\n".join(
        ['KEY = """-----BEGIN PRIVATE KEY-----', *lines, '-----END PRIVATE KEY-----"""\n']
    )


def secret(name):
    return "".join(f"{name}_{n} = lighthouse('{MARKER}')\n" for n in range(9))


@pytest.fixture
def past(root):
    """Each marker is in a commit, and is excluded or masked by today's rules."""
    hidden = {f"{name}.py": secret(name) for name in ("ignored", "moves", "staged", "dragged")}
    files = {".env": secret("env"), "private/a.py": secret("a"), "keys.py": key(BODY), **hidden}
    commit(root, "Start", {"app.py": "def horn():\n    pass\n", **files})
    commit(root, f"Bill {MARKER}", {"private/cargo.py": CARGO + f"# {MARKER}\n", ".env": None})
    commit(root, "Hide", {"moves.py": None, "private/moved.py": secret("moves")})
    commit(root, "Open up", {"private/cargo.py": None, "cargo.py": CARGO})
    git(root, "switch", "-c", "work")
    app = f'def horn():\n    sound(token="{TOKEN}")\n'
    commit(root, "Horn", {"app.py": app, "keys.py": key([*BODY[:15], *BODY[16:]])})
    git(root, "commit", "--amend", "-m", MESSAGE, f"--author={MARKER}@example.org <{MARKER}@x.org>")
    git(root, "mv", "staged.py", "private/kept.py")
    (root / "dragged.py").rename(root / "private/dragged.py")
    write(root, {"ignored.py": "", "private/a.py": "", "private/new.py": secret("new")})
    return write(root, {".footnoteignore": "private/", ".gitignore": "ignored.py"})


def prying():
    revisions = [
        None,
        *(f"HEAD~{n}" for n in range(5)),
        "HEAD~4..HEAD",
        "HEAD..HEAD~4",
        "HEAD:.env",
    ]
    calls = [Tool("diff", revision=revision) for revision in revisions]
    paths = [".env", "private", "private/a.py", "ignored.py", "moves.py", "cargo.py", "..", ".git"]
    calls += [Tool("history", path=path) for path in paths]
    calls += [Tool("diff", revision="HEAD~4", paths=[path]) for path in paths[:5]]
    calls += [Tool("history", text=text) for text in ("lighthouse", "ghp_Z", "MIIE", "cargo")]
    calls += [Tool("history", path=path, start_line=1) for path in ("cargo.py", "ignored.py")]
    return [*calls, Tool("history"), Tool("history", query="bill the horn")]


def test_nothing_leaks_from_the_past(past, home, claude, voyage):
    calls = prying()
    claude.script(*(Reply(*calls[n : n + 10]) for n in range(0, len(calls), 10)))
    claude.script(Reply(Text("To warn.", cite="Sound the horn")))
    with Editor(past) as editor:
        editor.command("status", wait=True)
        editor.command("consent", allow=True)
        editor.wait_for("footnote/status", lambda status: status["voyage"]["state"] == "ready")
        answer = editor.command("ask", why=True, diff="HEAD~4", **at(past / "app.py", 2))
        for uri in {p["uri"] for p in answer["passages"] if p["opens"] == "text"}:
            assert editor.command("text", uri=uri)["text"]
        found = editor.command("lineage", **at(past / "cargo.py", 1, 9))
        assert "in a file that is excluded" in found["notices"][0]
        editor.command("markdown", id=answer["id"])
    assert answer["references"][0]["subject"] == "Sound the horn"
    for text in ("lodash@4.17.21", "Signed-off-by: Ada [address]", "+cargo_0", "-    pass"):
        assert text in claude.requests[-1].text
    assert "private/cargo" not in claude.requests[-1].text
    sent = json.dumps([request.body for request in (*claude.requests, *voyage.requests)])
    assert MARKER not in sent + str(editor.received) + editor.log
    assert MARKER.encode() not in stored_records()
    for file in (path for path in home.rglob("*") if "footnote" in path.parts and path.is_file()):
        assert MARKER.encode() not in file.read_bytes(), file
    assert "Sound the horn" not in "".join(voyage.sent())


async def test_nothing_leaks_from_the_past_over_mcp(past):
    server = StdioServerParameters(command=FOOTNOTE, args=["mcp"], cwd=past, env=dict(os.environ))
    async with Client(server) as client:
        results = [await client.call_tool(call.name, call.arguments) for call in prying()]
        guesses = [await client.call_tool("history", {"text": f"ghp_{x}"}) for x in ("Zq7", "Aa1")]
    assert "Sound the horn" in str(results)
    assert MARKER not in str(results)
    assert guesses[0].content == guesses[1].content


@pytest.mark.parametrize("change", [{".footnoteignore": "old.py"}, {"gitHistory": False}])
def test_a_follow_up_repeats_no_past_that_has_since_been_excluded(root, claude, change):
    commit(root, f"Add {MARKER}", {"old.py": secret("old")})
    commit(root, "Remove", {"old.py": None, "new.py": "beacon = 1\n"})
    claude.script(Reply(Tool("diff", revision="HEAD~1")), Reply("It was there."))
    with Editor(root) as editor:
        answer = editor.command("ask", question="What was there?")
        editor.command("ask", question="Really?", conversation=answer["conversation"])
        assert MARKER in claude.requests[-1].text
        editor.configure(**change) if "gitHistory" in change else write(root, change)
        editor.command("ask", question="And now?", conversation=answer["conversation"])
        assert MARKER not in claude.requests[-1].text
        with pytest.raises(ServerError, match=r"excluded now|turned off"):
            editor.command("text", uri=answer["passages"][-1]["uri"])


def test_a_commit_of_lock_files_is_no_secret_and_costs_no_follow_up(root, claude):
    commit(root, "Start", {"a.py": "beacon = 1\n"})
    commit(root, "Pin the compass", {"uv.lock": "compass 1\n"})
    commit(root, f"Bill {MARKER}", {"uv.lock": "compass 2\n", ".env": secret("env")})
    claude.script(Reply(Tool("history")), Reply("It was pinned."))
    terminal = Terminal(root)
    terminal.ask("And then?", after=terminal.ask("What happened?"))
    assert "Pin the compass" in claude.requests[-1].text
    assert MARKER not in claude.requests[-1].text


@pytest.mark.skipif(os.name == "nt", reason="The program here is a shell script")
def test_a_hostile_configuration_runs_nothing_and_changes_nothing(past, tmp_path, claude):
    program = write(tmp_path, {"program": f"#!/bin/sh\necho $@ >> {tmp_path}/ran\n"}) / "program"
    program.chmod(0o755)
    keys = """
        core.fsmonitor core.pager core.editor core.sshCommand core.alternateRefsCommand pager.log
        pager.blame diff.external diff.x.command diff.x.textconv filter.x.clean filter.x.smudge
        filter.x.process merge.x.driver gpg.program credential.helper interactive.diffFilter
    """
    settings = dict.fromkeys(keys.split(), program) | {"core.hooksPath": tmp_path}
    settings |= dict.fromkeys(("log.showSignature", "log.follow", "diff.noprefix"), "true")
    settings |= {"format.pretty": "%G?", "blame.ignoreRevsFile": "missing", "color.diff": "always"}
    for name, value in settings.items():
        git(past, "config", name, value)
    write(past, {".git/info/attributes": "* diff=x filter=x merge=x\n", "cargo.py": CARGO + "x\n"})
    before = {file: file.read_bytes() for file in past.rglob("*") if file.is_file()}
    calls = prying()
    claude.script(*(Reply(*calls[n : n + 10]) for n in range(0, len(calls), 10)))
    terminal = Terminal(past)
    assert terminal.run("lineage", "app.py:2")["passages"][0]["subject"] == "Sound the horn"
    answer = terminal.run("ask", "Why?", "app.py:2", "--diff")
    assert {"change", "commit"} <= {passage["origin"] for passage in answer["passages"]}
    assert not [notice for notice in answer["notices"] if "Git failed" in notice]
    assert not (tmp_path / "ran").exists()
    assert {file: file.read_bytes() for file in past.rglob("*") if file.is_file()} == before
