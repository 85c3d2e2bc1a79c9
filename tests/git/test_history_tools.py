import asyncio

import pytest

from footnote.base.errors import FootnoteError
from footnote.base.storage import cache_folder
from footnote.engine import Question
from footnote.git.store import Store
from footnote.index import commits
from support.engine import open_engine
from support.files import write
from support.git import commit, git
from support.notebooks import code, notebook

LEGACY = "def legacy_export(rows):\n    return to_csv(rows)\n"
SUBJECTS = ["Add an export", "Fix a crash when the password has expired", "Rename", "Drop it"]


@pytest.fixture
def ids(root):
    edits = [
        {"export.py": LEGACY, "login.py": "def login():\n    pass\n"},
        {"login.py": "def login():\n    renew()\n"},
        {"login.py": None, "auth.py": "def login():\n    renew()\n"},
        {"export.py": None, "notes.md": "Exports are gone.\n"},
    ]
    return [commit(root, subject, files) for subject, files in zip(SUBJECTS, edits, strict=True)]


@pytest.fixture
def engine(root, ids):
    with open_engine(root) as engine:
        yield engine


def call(engine, name, **arguments):
    return asyncio.run(engine.run_tool(name, arguments))


def subjects(engine, **arguments):
    found = call(engine, "history", **arguments).passages
    return [passage.origin.subject for passage in found if passage.origin.part == "message"]


def test_commits_by_meaning_by_file_by_line_and_by_text(engine):
    assert subjects(engine) == SUBJECTS[::-1]
    assert subjects(engine, query="crashes with expiring passwords")[0] == SUBJECTS[1]
    assert subjects(engine, query="export crash", path="export.py") == SUBJECTS[:1]
    assert subjects(engine, path="auth.py") == SUBJECTS[2::-1]
    assert subjects(engine, path="auth.py", start_line=2) == [SUBJECTS[1]]
    assert subjects(engine, text="legacy_export") == [SUBJECTS[3], SUBJECTS[0]]
    assert "-    return to_csv(rows)" in call(engine, "history", text="to_csv").passages[1].text
    assert call(engine, "history", text="--never").remarks()[0] == "Nothing was found."


def test_each_passage_opens_on_its_own_lines(engine, root, ids):
    write(root, {"auth.py": "def login():\n    refresh()\n"})
    calls = [{"revision": id[:9]} for id in ids] + [{"revision": f"{ids[0]}..HEAD"}, {}]
    found = [p for arguments in calls for p in call(engine, "diff", **arguments).passages]
    found += call(engine, "history", text="to_csv").passages
    past = [passage for passage in found if passage.origin.opens == "text"]
    assert {passage.origin.part for passage in past} == {"message", "diff", "file"}
    for passage in past:
        lines = engine.text(passage.uri, None).text.split("\n")
        assert lines[passage.start_line - 1 : passage.end_line] == passage.text.split("\n")
    whole = engine.text(call(engine, "diff", revision="HEAD", paths=["*.md"]).passages[1].uri, None)
    assert whole.name == f"{ids[3][:7]}.diff"
    assert whole.text.index("+Exports are gone.") < whole.text.index("-def legacy_export")


def test_a_large_commit_says_what_is_left_out(engine, root):
    commit(root, "Many", {f"m{n}.py": f"v = {n}\n" * 900 for n in range(20)})
    assert "too large to send whole" in call(engine, "diff", revision="HEAD").notices[0]
    assert not call(engine, "diff", revision="HEAD", paths=["m7.py"]).notices


def test_the_index_reads_only_new_commits_and_forgets_rewritten_ones(engine, root, monkeypatch):
    assert subjects(engine, query="password")
    read, parse = [], commits.parse_records
    monkeypatch.setattr(commits, "parse_records", lambda x: read.extend(parse(x)) or parse(x))
    commit(root, "Throttle the webhook", {"hook.py": "hook = 1\n"})
    assert subjects(engine, query="webhook")[0] == "Throttle the webhook"
    git(root, "commit", "--amend", "-m", "Slow the webhook down")
    assert [s for s in subjects(engine, query="webhook") if "hook" in s] == [
        "Slow the webhook down"
    ]
    assert len(read) == 2

    kept = commits.update(Store(root), None)
    (file,) = cache_folder().glob("index-commits-*/*/*.npz")
    assert b"webhook" not in file.read_bytes()
    file.write_bytes(file.read_bytes()[:100] + bytes(200) + file.read_bytes()[300:])
    assert all((a == b).all() for a, b in zip(kept, commits.update(Store(root), None), strict=True))


def test_a_long_history_is_indexed_by_another_process(root, ids, monkeypatch):
    monkeypatch.setattr(commits, "FEW", 2)
    monkeypatch.setattr(commits, "_build", None)
    commits.update_apart(Store(root), None)
    assert commits.search(Store(root), None, "password", None, 1) == ([ids[1]], [])


def test_a_partial_clone_gives_messages_and_says_what_it_lacks(root, ids, tmp_path):
    git(root, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", root.as_uri(), "partial")
    clone = tmp_path.resolve() / "partial"
    before = sorted(clone.rglob("*"))
    with open_engine(clone) as engine:
        assert subjects(engine, query="password")[0] == SUBJECTS[1]
        assert subjects(engine) == SUBJECTS[::-1]
        for name, arguments in (("diff", {"revision": ids[1]}), ("history", {"text": "to_csv"})):
            try:
                said = " ".join(call(engine, name, **arguments).remarks())
            except FootnoteError as error:
                said = str(error)
            assert "Footnote fetches nothing" in said
    assert sorted(clone.rglob("*")) == before


def test_the_setting_takes_the_tools_away(root, ids):
    with open_engine(root, git_history=False) as engine:
        assert {"history", "diff"}.isdisjoint(tool["name"] for tool in engine.tools())
        for name in ("history", "diff"):
            with pytest.raises(FootnoteError, match="turned off"):
                call(engine, name)


def test_a_notebooks_lines_are_counted_as_read_gives_them(root):
    cells = [code(f"value_{n} = {n}") for n in range(4)]
    for count in range(1, 5):
        commit(root, f"Add cell {count}", {"a.ipynb": notebook(*cells[:count])})
    with open_engine(root) as engine:
        (whole,) = call(engine, "read", path="a.ipynb").passages
        line = whole.text.split("\n").index("value_2 = 2") + whole.start_line
        assert subjects(engine, path="a.ipynb", start_line=line) == ["Add cell 3"]


def test_folders_that_share_a_repository_are_each_read_and_share_its_commits(root):
    first = commit(root, "Start", {"api/a.py": "a = 1\n", "web/b.py": "b = 1\n"})
    commit(root, "Edit both", {"api/a.py": "a = 2\n", "web/b.py": "b = 2\n", "web/.env": "A=1\n"})
    with open_engine(root / "api", root / "web") as engine:
        found = call(engine, "diff", revision="HEAD")
        text = "\n".join(passage.text for passage in found.passages)
        assert "+a = 2" in text and "+b = 2" in text and "A=1" not in text
        assert "web/b.py: edited" in found.notes[0]
        assert "+b = 2" in call(engine, "diff", revision="HEAD", paths=["web"]).passages[1].text
        found = asyncio.run(engine.context(Question("Review my changes.", diff=first)))
        assert [passage.text for passage in found.passages].count("Edit both") == 1
        assert len(found.notices) == len(set(found.notices))


def test_claude_is_told_no_name_from_a_footnoteignore(engine, root):
    rules = "mergers/*\n*-initech*\n"
    files = {"mergers/a.md": "a\n", "bid-initech.md": "b\n", "fresh/c.py": "c = 1\n"}
    write(root, files | {".footnoteignore": rules})
    asyncio.run(engine.reindex())
    with pytest.raises(FootnoteError, match="excluded") as refusal:
        call(engine, "history", path="bid-initech.md", start_line=1)
    assert "*-initech*" not in str(refusal.value)
    sketch = engine.retriever().context(Question("login")).orientation.notes[0]
    assert "mergers" not in sketch and "initech" not in sketch
    assert "fresh/ (new)" in sketch or "are not known" in sketch  # Git may be late.
