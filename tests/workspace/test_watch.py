import errno
import os
import shutil
import sys
import threading
from pathlib import Path

import pytest

from footnote.workspace import events, watch
from footnote.workspace.rules import Rules
from footnote.workspace.scan import scan
from support.files import CAN_LINK, UNDER_WINE, write

linux = pytest.mark.skipif(sys.platform != "linux", reason="This is about inotify")
FILES = {".gitignore": "out/\n*.log\n", "a.py": "1", "src/b.py": "2", "out/c.py": "3"}


class Mirror:
    """Keeps a copy of the workspace from the watcher's hints alone, as the index does."""

    def __init__(self, root):
        self.root, self.rules = root, Rules(root)
        self.hints, self.files, self.hinted = [""], {}, threading.Condition()
        self.watcher = watch.Watcher(self.rules, self.on_change)
        self.watcher.start()
        self.apply()

    def on_change(self, path):
        with self.hinted:
            self.hints.append(path)
            self.hinted.notify()

    def apply(self):
        with self.hinted:
            hints, self.hints = self.hints, []
        for path in dict.fromkeys(hints):
            if not path or self.rules.is_rule_file(path):
                path = ""
                self.rules.reload()
            found = scan(self.rules, path, max_files=10**5, on_folder=self.watcher.watch_folder)
            for name in list(self.files):
                if not path or f"{name}/".startswith(f"{path}/"):
                    del self.files[name]
            self.files |= self.read(found)

    def read(self, found):
        return {name: (self.root / name).read_text() for name in found.files}

    def fresh(self):
        return self.read(scan(Rules(self.root), max_files=10**5))

    def check_after_flush(self):
        self.watcher.flush()
        self.apply()
        assert self.files == self.fresh()

    def check_eventually(self):
        while self.files != self.fresh():
            with self.hinted:
                assert self.hinted.wait_for(lambda: self.hints, timeout=30)
            self.apply()


def no_instances(*_):
    raise OSError(errno.EMFILE, "no instances are left")


@pytest.fixture
def start(root, monkeypatch):
    monkeypatch.setattr(watch, "TICK_SECONDS", 0.05)
    monkeypatch.setattr(watch, "POLLING_REST", 1)
    write(root, FILES)
    mirrors = []

    def start(source=events.open_events, folder=root):
        monkeypatch.setattr(watch, "open_events", source)
        mirrors.append(Mirror(folder))
        return mirrors[-1]

    yield start
    for mirror in mirrors:
        mirror.watcher.close()


def changes(root, home):
    """Each step yields, for the mirror to catch up."""
    outside = root.parent / "outside"
    yield write(root, {"a.py": ""})
    yield write(root, {"a.py": "saved", "new/deep/d.py": "4", "late.log": "ignored"})
    yield write(root, {"new/deep/d.py": "in a new folder"})
    yield (write(root, {"a.tmp": "replaced"}) / "a.tmp").replace(root / "a.py")
    yield (root / "new").rename(root / "moved")
    if not UNDER_WINE:  # It reports this under the folder's old name.
        yield write(root, {"moved/deep/d.py": "in a moved folder"})
    yield (root / "moved").rename(outside)
    yield write(outside, {"deep/d.py": "while outside"})
    yield shutil.copytree(outside, root.parent / "copy").rename(root / "back")
    yield write(root, {"back/deep/d.py": "back again"})
    yield write(root, {".gitignore": "src/\n"})
    yield write(root, {"out/c.py": "no longer ignored"})
    yield write(root, {"back/pyvenv.cfg": ""})
    yield write(root, {"back/setup.py": "now a project that is its own environment"})
    yield (root / "back/setup.py").unlink()
    yield (root / "back/pyvenv.cfg").unlink()
    if CAN_LINK:
        yield (root / ".footnoteignore").symlink_to(write(home, {"shared": "e.py"}) / "shared")
        yield write(home, {"shared": "back/"})
        yield (root / ".footnoteignore").unlink()
    yield write(home, {".config/git/ignore": "d.py"})
    yield write(root, {".git/info/exclude": "c.py"})
    yield write(root, {".git/info/exclude": "a.py\n"})
    yield shutil.rmtree(root / "out")
    yield write(root, {"out": "now a file"})


SOURCES = {"system": events.open_events, "tree": events.TreeEvents, "polling": no_instances}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("check", [Mirror.check_after_flush, Mirror.check_eventually])
def test_hints_keep_a_copy_current(start, root, home, source, check):
    mirror = start(SOURCES[source])
    for _ in changes(root, home):
        check(mirror)


def test_a_flush_covers_a_tree_too_large_to_scan_again(start, root, monkeypatch):
    monkeypatch.setattr(events.TreeEvents, "_SMALL_TREE_FOLDERS", 0)
    monkeypatch.setattr(events.TreeEvents, "_DELIVERY_SECONDS", 0.8)
    mirror = start(events.TreeEvents)
    write(root, {"src/b.py": "saved"})
    mirror.check_after_flush()


def test_a_root_that_is_not_there_yet_is_found_when_it_comes(start, root):
    mirror = start(folder=root / "later")
    write(root, {"later/a.py": "made"})
    mirror.check_after_flush()


def test_a_copy_that_keeps_size_and_time_is_noticed(start, root):
    mirror, before = start(), (root / "a.py").stat()
    write(root, {"a.py": "9"})
    os.utime(root / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    mirror.check_after_flush()


@pytest.mark.parametrize("source", SOURCES)
def test_a_root_that_is_replaced_or_is_a_link(start, root, source):
    (root.parent / "door").symlink_to(root)
    mirrors = [start(SOURCES[source], folder) for folder in (root, root.parent / "door")]
    root.rename(root.parent / "old")
    for text in ("a new root", "edited"):
        write(root, {"src/b.py": text})
        for mirror in mirrors:
            mirror.check_eventually()


@linux
def test_a_root_that_comes_back_with_the_same_inode(start, root, monkeypatch):
    monkeypatch.setattr(watch, "TICK_SECONDS", 1000)
    identity = watch._identity
    monkeypatch.setattr(watch, "_identity", lambda path: identity(path) and (1, *identity(path)))
    mirror = start()
    shutil.rmtree(root)
    mirror.check_eventually()
    mirror.watcher._events.flush()
    mirror.apply()
    write(root, {"cloned.py": "again"})
    mirror.check_after_flush()


def test_a_repository_made_above_the_root_brings_its_rules(start, root):
    mirror = start(folder=root / "out")
    write(root, {".git/config": ""})
    mirror.check_after_flush()
    assert mirror.files == {}


@linux
def test_reading_and_edits_to_ignored_files_give_no_hints(start, root):
    write(root, {"a.log": "", ".a.py.swp": ""})
    mirror = start()
    write(root, {"a.log": "", "out/c.py": "", "out/.gitignore": "", ".a.py.swp": ""})
    mirror.fresh()
    mirror.watcher.flush()
    assert mirror.hints == []


@linux
def test_lost_events_lead_to_a_full_scan(start, root):
    mirror = start()
    limit = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if limit > 100_000:
        pytest.skip("The queue is too long to fill")
    with mirror.watcher._events._lock:  # Stalls the reader.
        for number in range(limit + 1):
            os.utime(root / ("a.py", "src/b.py")[number % 2])
        write(root, {"unseen.py": "its events were lost"})
    mirror.check_after_flush()


def test_polling_takes_over_when_watches_run_out_and_says_so_once(start, root, caplog):
    class FewWatches(events.TreeEvents):
        def watch_folder(self, path):
            if path:
                raise OSError(errno.ENOSPC, "no watches are left")

    mirror = start(FewWatches)
    write(root, {"src/b.py": "edited", "more/e.py": "new"})
    mirror.check_eventually()
    assert mirror.watcher.mode == "polling"
    assert caplog.text.count("no watches are left") == 1


@pytest.mark.parametrize(("kind", "is_remote"), [("nfs4", True), ("9p", True), ("ext4", False)])
def test_network_file_systems_are_recognised(kind, is_remote):
    mounts = f"/dev/a / ext4 rw 0 0\nb /my\\040work {kind} rw 0 0\nc /my nfs rw 0 0\n"
    assert bool(events.remote_kind("/my work/project", mounts)) == is_remote
