"""Markers are planted in every excluded place, and sought in all that is sent or written."""

import json
import os
import stat
from urllib.parse import quote

import pytest
from mcp import Client, StdioServerParameters

from support.claude import Reply, Text, Tool
from support.files import write
from support.fronts import Refusal, Terminal
from support.git import commit_all, git
from support.history import stored_records
from support.libraries import make_environment, pip_install
from support.lsp import Editor, ServerError, at
from support.programs import FOOTNOTE, footnote

MARKER = "Zq7marker9Xv"
TOKEN = "ghp_" + MARKER * 3
SECRET = f"def lighthouse():\n    return '{MARKER}'\n"
EXCLUDED = """
    .env config/.env.local id_rsa deploy.pem .aws/credentials secrets.yml .npmrc ignored.py
    out/made.py sub/nested.py local.py global.py private/notes.md é/spaced.py .git/config.py
    app.py.bak .app.py.swp node_modules/lib/.env terraform.tfstate.1767225600.backup
    .ipynb_checkpoints/a-checkpoint.py secrets.old.yml outer.py
""".split()  # noqa: SIM905
# These lead to an excluded file, or have an excluded name.
LINKS = {"alias.py": ".env", "door": "out", "mounted": "../elsewhere", "x.env": "../elsewhere/a.py"}
THROUGH_LINKS = ["alias.py", "door/made.py", "mounted/a.py", "x.env"]
NOT_INDEXED = ["node_modules/lib/index.js", "../elsewhere/a.py", "away/a.py", "tree/old.py"]
# A library's code may go to Claude, and nowhere else.
OF_LIBRARY = "def beacon():"
LIBRARY = {"kit/__init__.py": f'{OF_LIBRARY}\n    return "{TOKEN}"\n'}
HIDDEN_IN_LIBRARY = ["kit/.env", "kit/private/keys.py", "kit/secrets.yml", "kit/data.txt"]
APP = f'''\
from ignored import lighthouse

TOKEN = "{TOKEN}"


def connect():
    password = read_password()
    url = "postgres://app:{MARKER}@db/app"
    return lighthouse(url, password, secret="{MARKER}")
'''


@pytest.fixture
def planted(root, home):
    commit_all(write(root, {"old.py": SECRET}))
    git(root, "worktree", "add", "tree")
    (root / "old.py").unlink()
    write(root, dict.fromkeys([*EXCLUDED, *NOT_INDEXED[:2]], SECRET))
    write(root.parent, {".footnoteignore": "outer.py"})
    write(root, {".gitignore": "ignored.py\nout/\né/\n/mounted\n", "sub/.gitignore": "nested.py"})
    write(root, {".git/info/exclude": "local.py", ".footnoteignore": "private/"})
    write(root, {"app.py": APP, "deploy.yml": f"lighthouse:\n  password: {MARKER}\n"})
    files = LIBRARY | dict.fromkeys(HIDDEN_IN_LIBRARY, SECRET)
    pip_install(make_environment(root / ".venv"), "kit", "1.0", files)
    write(home, {".gitconfig": '[includeIf "onbranch:main"]\npath = job'})
    write(home, {"job": "[core]\nexcludesFile = ~/mine", "mine": "global.py"})
    for name, target in (LINKS | {"away": "../elsewhere"}).items():
        (root / name).symlink_to(target)
    return root


def prying(root):
    """Tool calls for everything that may not be read, and then for what may."""
    paths = [*EXCLUDED, *THROUGH_LINKS, *NOT_INDEXED, "sub/../.env", "../workspace/.env"]
    calls = [Tool("read", path=path) for path in (*paths, str(root / ".env"))]
    calls += [Tool("grep", pattern="(?i)zq7|return|token|password"), Tool("read", path="app.py")]
    calls += [Tool("grep", pattern=".", paths=[path]) for path in ("..", "out", "/", ".env")]
    calls += [Tool(name, name="lighthouse") for name in ("definition", "references")]
    calls += [Tool("files", pattern=pattern) for pattern in (None, "**", "private", "out/*")]
    calls += [Tool("search", query="lighthouse"), Tool("definition", name="connect", path=".env")]
    calls += [Tool("read", path=path) for path in HIDDEN_IN_LIBRARY]
    calls += [Tool("grep", pattern=".", paths=["kit"]), Tool("definition", name="kit.lighthouse")]
    return calls


def quoting():
    """Diffs of all that may not be read, frames that point there, and a log with credentials."""
    diff = "--- a/{0}\n+++ b/{0}\n@@ -0,0 +1 @@\n+{1}\n{0}:2: in lighthouse\n"
    diffs = "".join(diff.format(path, MARKER) for path in (*EXCLUDED, *THROUGH_LINKS[:3]))
    return f"{diffs}.env:1:{MARKER}\nERROR pg://app:{MARKER}@db refused {TOKEN}\n"


def script_prying(claude, root):
    calls = prying(root)
    claude.script(*(Reply(*calls[n : n + 10]) for n in range(0, len(calls), 10)))
    claude.script(Reply(Text("It connects.", cite="postgres://")))


def check_nothing_leaked(home, claude, voyage, *shown):
    sent = json.dumps([request.body for request in (*claude.requests, *voyage.requests)])
    assert "password = read_password()" in "".join(voyage.sent())
    assert "password = read_password()" in claude.requests[0].text
    assert OF_LIBRARY in sent
    assert OF_LIBRARY not in json.dumps([request.body for request in voyage.requests])
    places = {"requests": sent.encode(), "results and logs": str(shown).encode()}
    written = [path for path in home.rglob("*") if "footnote" in path.parts]
    assert any(path.name == "history.sqlite" for path in written)
    places |= {str(path): path.read_bytes() for path in written if path.is_file()}
    places["stored answers"] = stored_records()  # They are compressed in their file.
    assert b"password = read_password()" in places["stored answers"]
    for place, content in places.items():
        for secret in (
            MARKER,
            *(os.environ[f"{name}_API_KEY"] for name in ("ANTHROPIC", "VOYAGE")),
        ):
            assert secret.lower().encode() not in content.lower(), place
    if os.name != "nt":
        assert not [path for path in written if stat.S_IMODE(path.stat().st_mode) & 0o077]


def test_nothing_leaks_from_an_editor(planted, home, claude, voyage):
    before = sorted(planted.rglob("*"))
    with Editor(planted) as editor:
        editor.command("status", wait=True)
        editor.command("consent", allow=True)
        editor.wait_for("footnote/status", lambda status: status["voyage"]["state"] == "ready")
        for is_open in (False, True):
            for path in (*EXCLUDED, *THROUGH_LINKS):
                file = planted / path
                # Editors show a file's older versions under other schemes.
                for uri in [file.as_uri(), f"git:{quote(str(file))}?ref=HEAD"][: 1 + is_open]:
                    if is_open:
                        editor.open(uri, SECRET + "# edited\n")
                        editor.saved(uri)
                        assert editor.hover(uri, 1) is None
                    for command in ("ask", "context", "related"):
                        question = {} if command == "related" else {"question": "why?"}
                        with pytest.raises(ServerError, match="is excluded by"):
                            editor.command(command, **question, **at(uri, 1, 2))
        for path in NOT_INDEXED:
            editor.open(planted / path, SECRET)
        editor.open(planted / "app.py", f'{APP}UNSAVED = "{TOKEN}"\n')
        editor.open("untitled:1", f'password = "{MARKER}"\n')

        script_prying(claude, planted)
        answer = editor.command("ask", question=f"{TOKEN}?", show=True, **at(planted / "app.py", 8))
        assert answer["status"] == "complete"
        assert answer["references"]
        write(planted, {"out/late.py": SECRET, "new.py": f'late = "{TOKEN}"\n'})
        voyage.wait_until(lambda: any("late =" in text for text in voyage.sent()))
        editor.command("ask", question="and lighthouse?", conversation=answer["conversation"])
        editor.command("ask", question="what?", **at("untitled:1", 1, 1))
        marked = {"range": at("untitled:1", 1)["range"], "message": f"{TOKEN} is unused"}
        attachments = [{"name": TOKEN, "text": quoting()}]
        editor.command("ask", attachments=attachments, diagnostics=[marked])
        with pytest.raises(ServerError, match="is excluded by"):
            editor.command("ask", question="why?", places=[at(planted / ".env", 1)])
        editor.command("search", query=f"lighthouse {TOKEN}", limit=100)
        editor.command("related", show=True, **at(planted / "app.py", 8))
        assert editor.hover(planted / "app.py", 6)
        editor.command("reindex")
    assert "UNSAVED" in claude.requests[0].text + claude.requests[-3].text
    assert "UNSAVED" not in json.dumps([request.body for request in voyage.requests])
    assert set(planted.rglob("*")) - set(before) == {planted / "out/late.py", planted / "new.py"}
    check_nothing_leaked(home, claude, voyage, editor.received, editor.log)


def test_nothing_leaks_from_the_command_line(planted, home, claude, voyage):
    terminal = Terminal(planted)
    shown = [terminal.run("index", "--yes")]
    for path in ("out/made.py", "alias.py", "mounted/a.py"):
        with pytest.raises(Refusal, match="is excluded by"):
            terminal.ask("why?", path)
    script_prying(claude, planted)
    shown += [terminal.ask(f"{TOKEN}?", "app.py", (6, 9)), terminal.ask("more?", after=True)]
    shown += [terminal.search(f"lighthouse {TOKEN}"), terminal.status()]
    shown += [footnote("ask", "why?", "--json", cwd=planted, stdin=quoting())]
    shown += [terminal.ask(f"why?\n{quoting()}")]
    terminal.run("export", home / "vectors.jsonl")
    shown.append((home / "vectors.jsonl").read_text())
    check_nothing_leaked(home, claude, voyage, shown, terminal.told)


async def test_nothing_leaks_over_mcp(planted):
    server = StdioServerParameters(
        command=FOOTNOTE, args=["mcp"], cwd=planted, env=dict(os.environ)
    )
    async with Client(server) as client:
        results = [await client.call_tool(call.name, call.arguments) for call in prying(planted)]
    assert "password = read_password()" in str(results)
    assert MARKER not in str(results)


def test_a_file_made_just_after_its_rule_is_not_uploaded(root, voyage):
    """No event tells of a change to the rule files outside the tree."""
    Terminal(write(root, {".git/HEAD": "", "a.py": "beacon = 1"})).run("index")
    with Editor(root) as editor:
        editor.wait_for("footnote/status", lambda status: status["voyage"]["state"] == "ready")
        write(root, {".git/info/exclude": "notes.py", "notes.py": SECRET, "z.py": "late = 1"})
        voyage.wait_until(lambda: "late = 1" in "".join(voyage.sent()))
    assert MARKER not in "".join(voyage.sent())


def test_a_rule_that_comes_with_a_branch_holds_at_once(start, root, home):
    front = start(commit_all(write(root, {"a.py": "beacon = 1", "notes.py": SECRET})))
    files = LIBRARY | dict.fromkeys(HIDDEN_IN_LIBRARY, SECRET)
    pip_install(make_environment(root / ".venv"), "kit", "1.0", files)
    write(home, {".gitconfig": '[includeIf "onbranch:job"]\npath = job'})
    write(home, {"job": "[core]\nexcludesFile = ~/mine", "mine": "notes.py"})
    assert MARKER in str(front.search("lighthouse"))
    git(root, "switch", "-c", "job")
    assert MARKER not in str(front.search("lighthouse"))


def test_nothing_is_sent_until_the_user_asks(start, planted, claude, voyage):
    front = start(planted)
    assert front.search("lighthouse")
    assert front.status()["voyage"]["state"] == "asking"
    assert not claude.requests
    assert not voyage.requests


def test_a_follow_up_does_not_repeat_code_that_has_since_been_excluded(start, root, claude):
    front = start(write(root, {"a.py": SECRET, "b.py": "beacon = 1\n"}))
    answer = front.ask("lighthouse?", "a.py")
    assert MARKER in claude.requests[0].text
    write(root, {".footnoteignore": "a.py"})
    front.ask("and the beacon?", after=answer)
    assert MARKER not in claude.requests[1].text
