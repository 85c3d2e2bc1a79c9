"""What a rule has excluded since the user's yes does not go to Voyage when the rule goes away."""

import asyncio
import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from footnote.base.storage import StorageError, data_folder
from footnote.lsp.consent import NO, YES
from footnote.workspace.recorded import RecordedRules, record
from footnote.workspace.rules import Rules
from footnote.workspace.scan import scan
from support.engine import open_engine, search
from support.files import write
from support.lsp import NO_REPLY, Editor
from support.programs import footnote, footnote_json
from support.voyage import KEY, Stall, modules, status_when

PROMPT = "window/showMessageRequest"
MARKER = "Zq7marker9Xv"
PUBLIC = {"app.py": "def lighthouse(): ...\n", "lib.py": "def lighthouse_keeper(): ...\n"}
PRIVATE = {"customers/list.py": f"def lighthouse_owner():\n    return '{MARKER}'\n"}
LATER = {"later.py": "def ordinary(): ...\n"}
# A file that excludes `customers/`, and its text.
RULES = {
    "gitignore": (".gitignore", "customers/"),
    "inner": ("customers/.gitignore", "*"),
    "exclude": (".git/info/exclude", "list.*"),
    "footnoteignore": (".footnoteignore", "/customers"),
    "outer": ("../.footnoteignore", "customers/"),
    "global": ("~/.config/git/ignore", "customers"),
    "environment": ("customers/pyvenv.cfg", ""),
}


def git(root, *arguments):
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)


def engine_for(root, voyage, **settings):
    endpoint = {"voyage_api_key": KEY, "voyage_base_url": voyage.url}
    return open_engine(root, voyage_deadline_seconds=60, **endpoint, **settings)


def index(root, voyage, lift="none", **settings):
    """What `footnote index` does, or with "all" `footnote index --yes`."""
    with engine_for(root, voyage, **settings) as engine:
        engine.voyage.allow(root, engine.voyage.plan(root, lift))
        engine.voyage.fill(root)
        return engine.voyage.measure()


def leaked(voyage):
    return MARKER in str(voyage.requests)


@pytest.mark.parametrize("exists", [True, False], ids=["existing", "made later"])
@pytest.mark.parametrize("since", ["the yes", "a keyless command"])
@pytest.mark.parametrize("rule", RULES)
def test_a_rule_that_goes_between_runs(root, home, voyage, rule, since, exists):
    name, text = RULES[rule]
    folder = home if name.startswith("~") else root
    name = name.removeprefix("~/")
    git(write(root, PUBLIC), "init")
    if since != "the yes":
        index(root, voyage)
    write(folder, {name: text})
    write(root, PRIVATE if exists else {})
    if since == "the yes":
        index(root, voyage)
    else:
        with open_engine(root):
            pass
    (folder / name).unlink()
    index(root, voyage)
    write(root, PRIVATE | LATER)
    status = index(root, voyage)
    assert (status.state, status.consent, status.held) == ("asking", "outgrown", 1)
    assert "ordinary" in str(voyage.sent())
    assert not leaked(voyage)
    assert index(root, voyage, "all").state == "ready"
    assert leaked(voyage)
    write(root, {"customers/more.py": "def more(): ...\n"})
    assert index(root, voyage).state == "ready"


def test_a_new_negation_or_include_lifts_nothing(root, voyage):
    write(root, PUBLIC | PRIVATE | {".gitignore": "list.py", "prod.tfvars": f"# {MARKER}\n"})
    index(root, voyage)
    assert index(root, voyage, include=("*.tfvars", "list.py")).held == 2
    write(root, {"customers/.gitignore": "!list.py"})
    assert index(root, voyage).held == 1
    assert not leaked(voyage)


def test_what_was_included_at_the_yes_is_sent(root, voyage):
    write(root, PUBLIC | {".gitignore": "customers/"})
    index(root, voyage, include=("customers/",))
    assert index(write(root, PRIVATE), voyage, include=("customers/",)).state == "ready"
    assert leaked(voyage)


@pytest.mark.parametrize("how", ["checkout", "stash"])
def test_an_editor_says_so_and_offers_it(root, voyage, how):
    git(write(root, PUBLIC), "init")
    git(root, "add", ".")
    git(root, "commit", "-m", "first")
    if how == "checkout":
        git(write(root, {".gitignore": "customers/"}), "add", ".")
        git(root, "commit", "-m", "second")
    else:
        write(root, {".footnoteignore": "customers/"})
    write(root, PRIVATE)
    with Editor(root, replies={PROMPT: lambda _: NO_REPLY}) as editor:
        editor.command("consent", allow=True)
        status_when(editor, "ready")
        git(root, how, *(["HEAD~"] if how == "checkout" else ["push", "-u", ".footnoteignore"]))
        assert "1 once excluded file" in status_when(editor, "asking", held=1)["label"]
        editor.wait_for(PROMPT, lambda prompt: "customers/list.py" in prompt["message"])
        write(root, LATER)
        voyage.wait_until(lambda: "ordinary" in str(voyage.sent()))
    with Editor(root, replies={PROMPT: lambda _: {"title": NO}}) as editor:
        status_when(editor, "ready", held=1, consent="allowed", canAllow=True)
    with Editor(root, replies={PROMPT: lambda _: {"title": YES}}) as editor:
        status_when(editor, "ready", held=1)
        assert not editor.params_of(PROMPT)
        assert not leaked(voyage)
        editor.command("consent")
        status_when(editor, "ready", held=0)
    assert leaked(voyage)


def test_a_command_says_so_and_needs_a_yes(root, voyage):
    footnote_json("index", cwd=write(root, PUBLIC | PRIVATE | {".gitignore": "customers/"}))
    (root / ".gitignore").unlink()
    assert "1 once excluded file stays local" in footnote("status", cwd=root).stdout
    plan = footnote_json("index", "--dry-run", cwd=root)["plan"]
    assert plan["onceExcluded"] == ["customers/list.py"]
    plain = footnote("index", cwd=root)
    assert "customers/list.py" in plain.stdout
    assert "--yes" in plain.stderr
    assert not leaked(voyage)
    assert footnote_json("index", "--yes", cwd=root)["voyage"]["state"] == "ready"
    assert leaked(voyage)


def test_a_yes_covers_only_what_was_shown(root, voyage):
    with engine_for(write(root, PUBLIC | PRIVATE | {".gitignore": "customers/"}), voyage) as engine:
        shown = engine.voyage.plan(root)
        (root / ".gitignore").unlink()
        asyncio.run(engine.reindex())
        engine.voyage.allow(root, shown)
        engine.voyage.fill(root)
    assert voyage.sent()
    assert not leaked(voyage)


def test_a_rule_that_another_process_sees_binds_an_upload_in_flight(root, voyage):
    write(root, modules(300, size=900) | {".gitignore": "src/\n.gitignore"})
    voyage.script.append(stall := Stall())
    with Editor(root, settings={"include": ["src/"]}) as editor:
        editor.command("consent", allow=True)
        assert stall.reached.wait(90)
        with open_engine(root):
            stall.release.set()
        status_when(editor, "asking", held=300 - len(voyage.requests[0].texts))
    assert len(voyage.requests) == 1


def test_it_is_not_reranked(root, voyage):
    index(write(root, PUBLIC | PRIVATE | {".gitignore": "customers/"}), voyage)
    (root / ".gitignore").unlink()
    with engine_for(root, voyage, rerank_model="rerank-3") as engine:
        assert len(search(engine, "lighthouse")) == 3
    assert len(voyage.sent("rerank")) == 2
    assert not leaked(voyage)


def test_nothing_is_sent_while_a_rule_cannot_be_stored(root, voyage, monkeypatch):
    def no_room(*_):
        raise StorageError("The disk is full.")

    index(write(root, PUBLIC), voyage)
    with engine_for(root, voyage) as engine:
        with monkeypatch.context() as patch:
            patch.setattr(engine.voyage._consent, "remember", no_room)
            write(root, PRIVATE | {".gitignore": "customers/"})
            asyncio.run(engine.reindex())
            (root / ".gitignore").unlink()
            asyncio.run(engine.reindex())
            with pytest.raises(StorageError):
                engine.voyage.fill(root)
        engine.voyage.fill(root)
    assert not leaked(voyage)


def test_damaged_rules_hold_everything_until_a_new_yes(root, voyage):
    index(write(root, PUBLIC), voyage)
    with closing(sqlite3.connect(data_folder() / "voyage/consent.sqlite")) as store, store:
        store.execute("UPDATE rules SET record = x'00'")
    assert index(write(root, LATER), voyage).held == 1
    assert index(root, voyage, "all").state == "ready"


def test_consent_of_format_1_opens_whole(root, tmp_path, voyage):
    others = [write(tmp_path.resolve() / name, PUBLIC) for name in ("declined", "spent", "failed")]
    write(root, PUBLIC | PRIVATE | {".gitignore": "customers/"})
    standings = [(1, 0, None), (0, 0, None), (1, 10_000_000, None), (1, -5, "It failed.")]
    keys = [os.fsencode(os.path.normcase(folder)) for folder in (root, *others)]
    (folder := data_folder() / "voyage").mkdir(parents=True)
    with closing(sqlite3.connect(folder / "consent.sqlite")) as old, old:
        old.execute(
            "CREATE TABLE consent (root BLOB PRIMARY KEY,"
            " allowed INTEGER NOT NULL, unasked INTEGER NOT NULL, error TEXT)"
        )
        rows = [(key, *standing) for key, standing in zip(keys, standings, strict=True)]
        old.executemany("INSERT INTO consent VALUES (?, ?, ?, ?)", rows)
        old.execute("PRAGMA user_version = 1")
    found = []
    for folder in others:
        with engine_for(folder, voyage) as engine:
            found.append(((status := engine.voyage.measure()).state, status.error))
    assert found == [("declined", None), ("asking", None), ("error", "It failed.")]
    with engine_for(root, voyage) as engine:
        engine.voyage.fill(root)
    assert len(voyage.sent()) == 3
    (root / ".gitignore").unlink()
    assert index(root, voyage).held == 1


def test_a_stored_record_keeps_its_meaning(root):
    stored = bytes.fromhex(
        "83a7696e636c75646591c4076f75742f617069a566696c65739392c40a2a2e6c6f670a6f75742fc292c409216b"
        "6565702e6c6f67c292c40770726976617465c2a7666f6c6465727385c40086a3676974919200c400a36f776e90"
        "a9696e68657269746564c0ab6d61795f696e636c756465c3ab69735f696e636c75646564c2ae69735f656e7669"
        "726f6e6d656e74c2c4047375622f86a3676974929201c4009200c4047375622fa36f776e919202c400a9696e68"
        "657269746564c0ab6d61795f696e636c756465c3ab69735f696e636c75646564c2ae69735f656e7669726f6e6d"
        "656e74c2c4046f75742f86a3676974919200c4046f75742fa36f776e90a9696e68657269746564a3474954ab6d"
        "61795f696e636c756465c3ab69735f696e636c75646564c2ae69735f656e7669726f6e6d656e74c2c4086f7574"
        "2f6170692f86a3676974919200c4086f75742f6170692fa36f776e90a9696e68657269746564a3474954ab6d61"
        "795f696e636c756465c3ab69735f696e636c75646564c3ae69735f656e7669726f6e6d656e74c2c404656e762f"
        "86a3676974919200c404656e762fa36f776e90a9696e68657269746564aa444550454e44454e4359ab6d61795f"
        "696e636c756465c2ab69735f696e636c75646564c2ae69735f656e7669726f6e6d656e74c2"
    )
    rules = RecordedRules(root, stored)
    paths = ["a.log", "sub/keep.log", "sub/private/a.py", "out/a.py", "out/api/a.py", "env/a.py"]
    assert [bool(rules.exclusion(path)) for path in paths] == [1, 0, 1, 1, 0, 1]


@pytest.mark.parametrize("seed", range(25))
def test_recorded_rules_give_the_verdicts_that_they_gave(root, seed):
    rng = random.Random(seed)
    folders, names = ["a", "b", "vendor", "node_modules", "lib"], ["x.py", "y.log", "p.tfvars"]
    lines = ["a/", "/b", "*.log", "!y.log", "!a/", "a/b", "**/lib", "*", "!*/", "X.PY", "*.tfvars"]

    def place():
        return "".join(f"{name}/" for name in rng.choices(folders, k=rng.randrange(4)))

    write(root, {place() + rng.choice(names): "x" for _ in range(30)})
    for name in [".gitignore"] * 4 + [".footnoteignore", ".git/info/exclude"]:
        write(root, {place() + name: "\n".join(rng.sample(lines, 2))})
    write(root, {place() + name: "" for name in ("pyvenv.cfg", "modules.txt", "setup.py")})
    include = rng.sample([*lines, "node_modules/", "a/**"], rng.randrange(3))
    scan(rules := Rules(root, include), max_files=1000)
    recorded = record(rules)
    paths = [place() + rng.choice(names) for _ in range(300)]
    expected = [bool(rules.exclusion(path)) for path in paths]
    shutil.rmtree(root)
    past = RecordedRules(root, recorded)
    assert [bool(past.exclusion(path)) for path in paths] == expected
