"""Whatever happens on the disk, the next search sees the result."""

import os
import shutil
import signal
import sys
import threading

import pytest

from support.files import removes_open_files, write
from support.fronts import Window
from support.lsp import Editor

linux = pytest.mark.skipif(sys.platform != "linux", reason="This is about inotify")

NO_WATCHES_LEFT = """
import ctypes, errno
from watchdog.observers import inotify_c
inotify_c.inotify_add_watch = lambda *_: (ctypes.set_errno(errno.ENOSPC), -1)[1]
from footnote.lsp import serve
serve()
"""


def texts_of(passages):
    return {passage["path"]: passage["text"] for passage in passages}


def test_saves_moves_and_copies(start, root):
    write(root, {f"{name}.py": "beacon = 0" for name in ("vim", "code", "copy", "out/a", "old/a")})
    front = start(root)
    assert len(front.search("beacon")) == 5
    (root / "vim.py").rename(root / "vim.py~")
    write(root, {"vim.py": "beacon = 1", "code.py": "", "../in/b/c.py": "beacon = 2"})
    assert "code.py" not in texts_of(front.search("beacon"))

    write(root, {"code.py": "beacon = 3"})
    before = (root / "copy.py").stat()
    write(root, {"copy.py": "beacon = 4"})
    os.utime(root / "copy.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    (root / "out").rename(root.parent / "out")
    (root.parent / "in").rename(root / "in")
    (root / "old").rename(root / "new")
    expected = {"vim.py": 1, "in/b/c.py": 2, "code.py": 3, "copy.py": 4, "new/a.py": 0}
    assert texts_of(front.search("beacon")) == {p: f"beacon = {n}" for p, n in expected.items()}


def test_a_checkout_of_five_thousand_files(root):
    files = {f"src/{n % 50}/f{n}.py": f"def step_{n}():\n    return {n}\n" for n in range(5000)}
    with Editor(write(root, {"a.py": "beacon = 1"})) as editor:
        editor.command("status", wait=True)
        write(root, files)
        assert editor.command("status", wait=True)["files"] == 5001
        assert editor.command("search", query="step_4999")["passages"][0]["path"] in files
        shutil.rmtree(root / "src")
        status = editor.command("status", wait=True)
        assert (status["files"], status["chunks"], status["watching"]) == (1, 1, "events")


@removes_open_files
def test_files_deleted_during_the_scan(start, root):
    write(root, {f"going/{n % 40}/f{n}.py": f"x = {n}" for n in range(1500)} | {"a.py": "beacon"})
    stop = threading.Event()

    def churn():
        while not stop.is_set():
            for number in range(40):
                shutil.rmtree(root / f"going/{number}")
                write(root, {f"going/{number}/f{n}.py": "x = 1" for n in range(20)})
                stop.wait(0.01)

    thread = threading.Thread(target=churn)
    thread.start()
    try:
        front = start(root)
        assert front.search("beacon")[0]["path"] == "a.py"
    finally:
        stop.set()
        thread.join()
    status = front.status()
    assert (status["files"], status["skipped"], status["lastError"]) == (801, [], None)


@linux
def test_lost_events(root):
    window = Window(write(root, {"a.py": "beacon = 1", "b.txt": ""}))
    with window.editor as editor:
        window.status()
        editor.process.send_signal(signal.SIGSTOP)
        for number in range(20_000):
            os.utime(root / ("a.py", "b.txt")[number % 2])
        write(root, {"new/c.py": "beacon = 2"})
        editor.process.send_signal(signal.SIGCONT)
        assert texts_of(window.search("beacon"))["new/c.py"] == "beacon = 2"
        write(root, {"new/c.py": "beacon = 3"})
        assert texts_of(window.search("beacon"))["new/c.py"] == "beacon = 3"


@linux
def test_polling_takes_over_and_says_so_once(root):
    write(root, {"a/a.py": "beacon = 1"})
    with Editor(root, command=[sys.executable, "-c", NO_WATCHES_LEFT]) as editor:
        assert editor.command("status", wait=True)["watching"] == "polling"
        write(root, {"a/a.py": "beacon = 2"})
        assert editor.command("search", query="beacon")["passages"][0]["text"] == "beacon = 2"
        write(root, {"b.py": "unasked = 1"})
        editor.wait_for("footnote/status", lambda status: status["files"] == 2)
        assert len([text for text in editor.messages if "max_user_watches" in text]) == 1


def test_a_root_that_is_deleted_and_comes_back(root):
    window = Window(write(root, {"a.py": "beacon = 1"}))
    with window.editor:
        window.status()
        shutil.rmtree(root)
        assert window.search("beacon") == []
        for text in ("beacon = 2", "beacon = 3"):
            write(root, {"b.py": text})
            assert texts_of(window.search("beacon")) == {"b.py": text}
