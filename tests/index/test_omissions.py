"""What the rules leave out is known by name."""

from footnote.base.settings import Settings
from footnote.index.live import Index
from footnote.workspace.exclusion import Kind
from support.files import write
from support.fronts import Terminal
from support.git import commit_all, git
from support.programs import footnote


def test_the_excluded_entries_are_kept_current(root):
    write(root, {".gitignore": "out/", ".footnoteignore": "b.pem", "out/a.py": "", "b.pem": ""})
    index = Index(Settings(), True, lambda: None)
    index.add_root(root)

    def excluded():
        index.catch_up(None)
        entries = index.folders[root].state.excluded.items()
        return {path: (exclusion.kind, exclusion.is_folder) for path, exclusion in entries}

    try:
        first = {"out": (Kind.GIT, True), "b.pem": (Kind.FOOTNOTEIGNORE, False)}
        first[".footnoteignore"] = Kind.RULE_FILE, False
        assert excluded() == first
        write(root, {"prod.tfvars": "", "out/b.py": ""})
        assert excluded() == first | {"prod.tfvars": (Kind.CREDENTIALS, False)}
        (root / "prod.tfvars").unlink()
        assert excluded() == first
    finally:
        index.close()


def test_status_names_the_code_that_a_user_would_miss(root, monkeypatch):
    ignored = "*.gen.py\nout/\nclones/\n"
    commit_all(write(root, {".gitignore": ignored, "a.py": "x = 1", "api.gen.py": "y = 1"}))
    commit_all(write(root, {"out/kept.py": "z = 1"}))
    commit_all(write(root / "clones/acme/kit", {"kit.py": "w = 1"}))
    git(root, "worktree", "add", ".claude/worktrees/one")
    terminal = Terminal(write(root, {"out/made.py": "", ".env": ""}))
    status = terminal.status()
    named = [".claude/worktrees/one", "api.gen.py", "clones/acme/kit", "out/kept.py"]
    assert [entry["path"] for entry in status["skipped"]] == named
    assert [entry["path"] for entry in status["excluded"]] == [".env", "clones/", "out/"]
    assert "tracked, but excluded by `*.gen.py`" in footnote("status", cwd=root).stdout

    monkeypatch.setenv("FOOTNOTE_INCLUDE", ", ".join(named))
    assert terminal.status()["skippedCount"] == 1  # The worktree has an out/kept.py too.
    assert all(terminal.explain(path)["indexed"] for path in named)
    assert not terminal.explain("out/made.py")["indexed"]
