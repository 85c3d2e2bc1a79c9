"""No text is sent for embedding again."""

import shutil
import subprocess

from footnote.base.storage import data_folder, folder_bytes
from footnote.engine import clear_cache
from support.files import write
from support.lsp import Editor
from support.programs import FOOTNOTE, footnote_json, require
from support.voyage import Stall, accept, modules, status_when


def index(root):
    return footnote_json("index", cwd=root)


def test_a_restart_a_rename_and_the_same_bytes_in_two_files_are_free(root, voyage):
    files = modules(5)
    write(root, files | {"copy.py": files["src/m0.py"]})
    index(root)
    assert len(voyage.sent()) == 5

    (root / "src").rename(root / "lib")
    write(root, {"windows.py": files["src/m1.py"].replace("\n", "\r\n")})
    assert footnote_json("status", cwd=root)["voyage"]["state"] == "ready"
    with Editor(root) as editor:
        status_when(editor, "ready", done=7, total=7)
    assert len(voyage.sent()) == 5


def test_branches_and_worktrees_share_their_vectors(root, tmp_path, voyage):
    def git(*arguments):
        identity = "-c", "user.name=Test", "-c", "user.email=test@example.com"
        subprocess.run([require("git"), *identity, *arguments], cwd=root, check=True)

    write(root, modules(4))
    for command in ("init -qb a", "add .", "commit -qm a", "checkout -qb b"):
        git(*command.split())
    write(root, {"src/m0.py": "def only_on_b():\n    pass\n", "new.py": "def also_on_b(): ...\n"})
    for command in ("add .", "commit -qm b", "checkout -q a"):
        git(*command.split())
    with Editor(root) as editor:
        editor.command("consent", allow=True)
        for branch, chunks in (("a", 4), ("b", 5), ("a", 4)):
            git("checkout", "-q", branch)
            editor.command("status", wait=True)
            status_when(editor, "ready", total=chunks)
            editor.received.clear()
    git("worktree", "add", "-q", tmp_path / "second", "b")
    index(tmp_path / "second")
    assert len(voyage.sent()) == len(set(voyage.sent())) == 6


def test_a_kill_mid_upload_loses_only_the_batch_in_flight(root, voyage):
    write(root, modules(700, size=900))
    voyage.script += [accept, stall := Stall()]
    with subprocess.Popen([FOOTNOTE, "index"], cwd=root, stdout=subprocess.DEVNULL) as process:
        try:
            assert stall.reached.wait(90)
        finally:
            process.kill()
    stored, in_flight = (set(request.texts) for request in voyage.requests)
    voyage.requests.clear()
    index(root)
    assert in_flight <= set(voyage.sent())
    assert len(voyage.sent()) == 700 - len(stored)
    assert stored.isdisjoint(voyage.sent())


def test_two_windows_and_a_command_buy_each_vector_once(root, voyage):
    write(root, modules(1))
    index(root)
    write(root, modules(300, "more", size=900))
    voyage.script.append(stall := Stall())
    with (
        Editor(root) as first,
        Editor(root) as second,
        subprocess.Popen([FOOTNOTE, "index"], cwd=root, stdout=subprocess.DEVNULL) as command,
    ):
        for editor in (first, second):
            status_when(editor, "embedding")
        stall.release.set()
        for editor in (first, second):
            status_when(editor, "ready", done=301)
    assert command.returncode == 0
    assert len(voyage.sent()) == 301


def test_a_save_sends_only_the_chunk_that_changed(root, voyage):
    functions = list(modules(6, size=800).values())
    write(root, {"all.py": "\n\n".join(functions)})
    with Editor(root) as editor:
        editor.command("consent", allow=True)
        status_when(editor, "ready")
        voyage.requests.clear()
        functions[3] = functions[3].replace("value + 3", "value + 3\n    # and one more line")
        write(root, {"all.py": "\n\n".join(functions)})
        voyage.wait_until(voyage.bought)
    [text] = voyage.sent()
    assert "one more line" in text


def test_clearing_the_cache_keeps_paid_vectors(root, voyage, embed):
    write(root, modules(3))
    embed(root).close()
    clear_cache()
    embed(root).close()
    assert len(voyage.sent()) == 3
    clear_cache(vectors=True)
    embed(root)
    assert len(voyage.sent()) == 6


def test_past_the_size_limit_only_unused_vectors_go(tmp_path, voyage, embed):
    kept, deleted, edited = (tmp_path.resolve() / name for name in ("kept", "deleted", "edited"))
    for folder in (kept, deleted):
        embed(write(folder, modules(40, folder.name)), cache_megabytes=0.2).close()
    shutil.rmtree(deleted)
    for size in range(300, 420, 12):
        embed(write(edited, modules(40, size=size)), cache_megabytes=0.2).close()
        assert folder_bytes(data_folder() / "voyage") < 400_000
    assert not voyage.bought_twice()
    for folder, missing in ((kept, 0), (edited, 0), (write(deleted, modules(40, "deleted")), 40)):
        voyage.requests.clear()
        embed(folder)
        assert len(voyage.sent()) == missing
