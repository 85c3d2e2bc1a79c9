import asyncio
import os
import time

import pytest

from footnote.base.errors import FootnoteError
from footnote.context.history import lineage as provider
from footnote.engine import Place, Question
from footnote.git import writers
from support.engine import open_engine
from support.files import write
from support.git import commit, git

RETRY = "def retry(job):\n    time.sleep(backoff(job, 'capped'))\n    return job.run()\n"
OTHER = "import time\n\n\ndef unrelated():\n    return 1\n"


def lineage(root, path, start, end=None, unsaved=None, **settings):
    with open_engine(root, **settings) as engine:
        if unsaved is not None:
            engine.set_buffer((root / path).as_uri(), unsaved)
        return engine.lineage(Place((root / path).as_uri(), start, end))


def commits(found):
    return [p.origin.commit for p in found.passages if p.origin.opens == "text"]


@pytest.fixture
def wrote(root):
    commit(root, "Start", {"a.py": OTHER, "b.py": OTHER.replace("unrelated", "second")})
    return commit(root, "Back off\n\nThe gateway bans eager clients.", {"a.py": OTHER + RETRY})


@pytest.mark.parametrize(
    ("files", "path", "line"),
    [
        ({"a.py": OTHER + RETRY.replace("    ", "\t").replace("'", '"')}, "a.py", 7),
        ({"a.py": (OTHER + RETRY).replace("\n", "\r\n")}, "a.py", 7),
        ({"a.py": OTHER + RETRY.replace("(job, 'capped')", "(\njob,\n'capped',\n)")}, "a.py", 9),
        ({"a.py": RETRY + OTHER * 3}, "a.py", 2),
        ({"a.py": None, 'é "x"/c d.py': OTHER + RETRY}, 'é "x"/c d.py', 7),
        ({"a.py": OTHER, "b.py": "class B:\n" + RETRY.replace("'", '"')}, "b.py", 3),
    ],
    ids=["quotes", "line ends", "rewrapped", "reordered", "renamed", "moved"],
)
def test_it_sees_through_what_only_moves_or_lays_out(root, wrote, files, path, line):
    if os.name == "nt" and '"' in path:
        pytest.skip("Windows allows no such name")
    commit(root, "Tidy", files)
    found = lineage(root, path, line)
    assert commits(found) == [wrote]
    assert found.passages[0].text == "Back off\n\nThe gateway bans eager clients."


def test_an_edit_or_a_copy_is_the_work_of_its_own_commit(root, wrote):
    copied = commit(root, "Copy", {"b.py": RETRY})
    assert commits(lineage(root, "b.py", 2)) == [copied]
    edited = commit(root, "Edit", {"a.py": OTHER + RETRY.replace("capped", "free")})
    assert commits(lineage(root, "a.py", 7)) == [edited]
    assert commits(lineage(root, "a.py", 6, 7)) == [edited, wrote]


def test_new_brackets_are_an_edit(root, wrote):
    edited = commit(root, "Call it", {"a.py": OTHER + RETRY.replace("(job, '", "(job(), '")})
    assert commits(lineage(root, "a.py", 7)) == [edited]


def test_a_move_in_two_steps(root, wrote):
    copied = commit(root, "Copy", {"c.py": RETRY})
    assert commits(lineage(root, "c.py", 2)) == [copied]
    commit(root, "Remove the first", {"a.py": OTHER})
    assert commits(lineage(root, "c.py", 2)) == [wrote, copied]


def test_a_line_that_was_put_back_has_both_its_commits(root, wrote):
    commit(root, "Hurry", {"a.py": OTHER + "def retry(job):\n    return job.run()\n"})
    reverted = commit(root, "Revert", {"a.py": OTHER + RETRY})
    assert commits(lineage(root, "a.py", 7)) == [wrote, reverted]


def test_ignored_revisions_are_passed_over_whatever_else_their_file_holds(root, wrote):
    renamed = commit(root, "Rename", {"a.py": OTHER + RETRY.replace("job", "task")})
    git(root, "config", "blame.ignoreRevsFile", "missing")
    assert commits(lineage(root, "a.py", 7)) == [renamed]
    write(root, {".git-blame-ignore-revs": f"\ufeff# Why\r\nnonsense\r\n{renamed} # x\r\n"})
    assert commits(lineage(root, "a.py", 7)) == [wrote]


def test_unsaved_and_uncommitted_lines(root, wrote):
    write(root, {"a.py": "edited = 1\n" + OTHER + RETRY})
    assert commits(lineage(root, "a.py", 8)) == [wrote]
    found = lineage(root, "a.py", 1, 3, unsaved="unsaved = 1\n" + RETRY + OTHER)
    assert commits(found) == [wrote]
    assert found.notices == ("In a.py, line 1 is not committed yet.",)
    git(root, "mv", "a.py", "c.py")
    assert commits(lineage(root, "c.py", 8)) == [wrote]
    write(root, {"new.py": "x = 1\n"})
    assert lineage(root, "new.py", 1).notices == ("In new.py, line 1 is not committed yet.",)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_files_as_people_save_them(root, encoding):
    commit(root, "Start", {"a.py": "# café\r# alone\nfirst = 1\n".encode(encoding)})
    wrote = commit(root, "Add", {"a.py": "# café\r# alone\nfirst = 1\nlast = 2".encode(encoding)})
    assert commits(lineage(root, "a.py", 4)) == [wrote]
    assert wrote not in commits(lineage(root, "a.py", 1, 3))


def test_worktrees_submodules_subfolders_and_links(root, wrote, tmp_path):
    git(root, "worktree", "add", tmp_path / "tree")
    assert commits(lineage(tmp_path.resolve() / "tree", "a.py", 7)) == [wrote]
    outer = write(tmp_path.resolve() / "outer", {"x.py": ""})
    commit(outer, "Start")
    git(outer, "submodule", "add", root, "lib")
    assert commits(lineage(outer, "lib/a.py", 7)) == [wrote]
    commit(root, "Move", {"a.py": None, "src/a.py": OTHER + RETRY})
    assert commits(lineage(root / "src", "a.py", 7)) == [wrote]
    if os.name != "nt":
        (tmp_path / "link").symlink_to(root)
        assert commits(lineage(tmp_path / "link", "src/a.py", 7)) == [wrote]


def test_each_odd_state_gets_one_sentence(root, tmp_path, monkeypatch):
    def said(folder=root):
        (notice,) = lineage(folder, "a.py", 1).notices
        return notice

    write(root, {"a.py": OTHER})
    assert "is not in a git repository" in said()
    git(root, "init", "-b", "main")
    assert "has no commits yet" in said()
    commit(root, "Start")
    commit(root, "More", {"b.py": "b = 1\n"})
    git(tmp_path, "clone", "--depth=1", root.as_uri(), "shallow")
    assert "This clone is shallow" in said(tmp_path.resolve() / "shallow")
    with pytest.raises(FootnoteError, match="turned off, by the setting gitHistory"):
        lineage(root, "a.py", 1, git_history=False)
    commit(root, "Last", {"c.py": "c = 1\n"})
    monkeypatch.setenv("PATH", "")
    assert said() == "Git is not installed, or is not on the PATH."


def ask(engine, root, **more):
    question = Question("What is this?", Place((root / "a.py").as_uri(), 7, is_cursor=True), **more)
    return asyncio.run(engine.context(question))


def test_a_question_carries_three_commits_and_the_cursors_first(root, wrote, monkeypatch):
    monkeypatch.setattr(provider, "BRIEF_SECONDS", 30)
    text = OTHER + RETRY
    for n in range(4):
        commit(root, f"Step {n}", {"a.py": (text := f"{text}    step({n}, {'x' * 60})\n")})
    with open_engine(root) as engine:
        found = commits(ask(engine, root))
        assert (found[0], len(found)) == (wrote, 3)
        assert not commits(
            asyncio.run(engine.context(Question("", Place(f"{root.as_uri()}/a.py"))))
        )
    with open_engine(root, git_history=False) as engine:
        assert not commits(ask(engine, root))


def test_a_slow_git_holds_up_only_a_question_about_the_past(root, wrote, monkeypatch):
    def slowly(*arguments):
        time.sleep(0.3)
        return trace(*arguments)

    trace = writers.trace
    monkeypatch.setattr(writers, "trace", slowly)
    monkeypatch.setattr(provider, "BRIEF_SECONDS", 0.001)
    monkeypatch.setattr(provider, "WHY_SECONDS", 30)
    with open_engine(root) as engine:
        assert provider.LATE in ask(engine, root).notices
        assert commits(ask(engine, root, why=True)) == [wrote]
        monkeypatch.setenv("PATH", "")  # What was found is kept.
        assert commits(ask(engine, root)) == [wrote]
