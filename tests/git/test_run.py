import os
from pathlib import Path

import pytest

from footnote.git.run import GitFailed, GitMissing, GitTimedOut, distrust, run
from support.files import write
from support.git import commit_all, git

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The programs here are shell scripts")


def script(file, text):
    write(file.parent, {file.name: f"#!/bin/sh\n{text}\n"})
    file.chmod(0o755)
    return file


@pytest.fixture
def trace(tmp_path):
    """A program that should not run makes this file."""
    return tmp_path / "ran"


def test_no_program_that_the_repository_names_is_run(root, trace):
    commit_all(write(root, {"a.py": "one\n", ".gitattributes": "* diff=x filter=x\n"}))
    commit = git(root, "cat-file", "commit", "HEAD")
    signature = b"\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n"
    signed = commit.replace(b"\n\n", signature, 1)
    name = git(root, "hash-object", "-w", "-t", "commit", "--stdin", stdin=signed)
    git(root, "update-ref", "HEAD", name.decode().strip())
    program = script(root / "program", f"echo $@ >> {trace}")
    keys = "core.fsmonitor core.pager diff.external diff.x.command diff.x.textconv gpg.program"
    for key in (*keys.split(), "filter.x.clean", "filter.x.process"):
        git(root, "config", key, program)
    for key in ("log.showSignature", "filter.x.required"):
        git(root, "config", key, "true")
    write(root, {"a.py": "two\n"})
    os.utime(root / ".gitattributes", (1, 1))
    index = (root / ".git/index").read_bytes()

    assert b"+two" in run(root, "diff", "HEAD")
    assert b"two" in run(root, "blame", "--", "a.py")
    assert b"+one" in run(root, "log", "-p", "--format=%G?")
    assert b"+one" in run(root, "show")
    assert b"a.py" in run(root, "ls-files")
    assert not trace.exists()
    assert (root / ".git/index").read_bytes() == index


def test_a_partial_clone_fetches_nothing(root, tmp_path):
    source = commit_all(write(tmp_path / "source", {"a.py": "one\n"}))
    git(source, "config", "uploadpack.allowFilter", "true")
    git(root, "clone", "--no-checkout", "--filter=blob:none", source.as_uri(), ".")
    before = sorted(root.rglob("*"))
    with pytest.raises(GitFailed):
        run(root, "show", "HEAD:a.py")
    assert sorted(root.rglob("*")) == before


def test_no_git_is_taken_from_a_workspace_or_the_current_folder(root, tmp_path, trace, monkeypatch):
    commit_all(write(root, {"src/a.py": ""}))
    folders = [root / "bin", tmp_path / "current/bin", tmp_path / "second/bin", root / "src"]
    for folder in folders:
        script(folder / "git", f"echo > {trace}")
    (tmp_path / "git").symlink_to(root / "bin/git")
    monkeypatch.chdir(tmp_path / "current")
    distrust(tmp_path / "second")
    planted = os.pathsep.join(map(str, [*folders, tmp_path, "", ".", "bin"]))
    monkeypatch.setenv("PATH", planted, prepend=os.pathsep)
    assert run(root / "src", "ls-files") == b"a.py\n"
    monkeypatch.setenv("PATH", planted)
    with pytest.raises(GitMissing):
        run(root, "ls-files")
    assert not trace.exists()


def test_a_hooks_variables_do_not_redirect_it(root, tmp_path, monkeypatch):
    commit_all(write(root, {"a.py": ""}))
    monkeypatch.setenv("GIT_DIR", str(commit_all(write(tmp_path / "other", {"b": ""})) / ".git"))
    monkeypatch.chdir(Path(root.anchor))
    assert run(root, "ls-files") == b"a.py\n"


def test_a_git_that_hangs_is_stopped(root, tmp_path, monkeypatch):
    program = script(tmp_path / "bin/git", "exec sleep 60")
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    with pytest.raises(GitTimedOut):
        run(root, "ls-files", timeout=0.05)
