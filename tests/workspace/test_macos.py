"""macOS, simulated: watchdog's own code for it runs over a stand-in for the system's streams."""

import os
import queue
import sys
import threading
from types import SimpleNamespace

import pytest
import watchdog.observers

from footnote.workspace import events, files
from support.files import write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The simulation needs Linux")

FLAGS = {"is_root_changed": 0x20, "is_created": 0x100, "is_removed": 0x200, "is_renamed": 0x800}
MODIFIED = FLAGS["is_modified"] = 0x1000


class NativeEvent:
    def __init__(self, path, inode, flags, number):
        self.path, self.inode, self.flags = path, inode, flags

    def __getattr__(self, name):
        return bool(self.flags & FLAGS.get(name, 0))


@pytest.fixture
def watch(monkeypatch):
    """Gives a function that delivers events, and returns the first change that is reported."""
    streams, reported, sources = [], queue.SimpleQueue(), []

    class Stream:
        def __init__(self, paths, latency):
            self.stopped = threading.Event()
            self.stop = self.stopped.set
            streams.append(self)

        def run(self, callback, started):
            self.callback = callback
            started()
            self.stopped.wait()

    native = SimpleNamespace(Stream=Stream, NativeEvent=NativeEvent)
    monkeypatch.setitem(sys.modules, "_watchdog_fsevents", native)
    from watchdog.observers.fsevents import FSEventsObserver

    monkeypatch.setattr(watchdog.observers, "Observer", FSEventsObserver)

    def deliver(flags, *paths):
        assert not streams[0].stopped.is_set()
        streams[0].callback(list(map(str, paths)), *([n] * len(paths) for n in (1, flags, 1)))
        return reported.get(timeout=10)[0]

    def watch(root):
        sources.append(events.TreeEvents(root, lambda changes: [*map(reported.put, changes)]))
        return deliver

    yield watch
    sources[0].close()
    del sys.modules["watchdog.observers.fsevents"]


@pytest.mark.parametrize("flags", [0x01, 0x03, 0x05, 0x20, 0x40])
def test_lost_events_lead_to_a_scan_and_watching_goes_on(watch, root, flags):
    deliver = watch(root)
    assert deliver(flags, root / "src") == ""
    assert deliver(MODIFIED, root / "a.py") == "a.py"


def test_a_root_opened_in_another_spelling_hears_its_events(watch, root):
    deliver = watch(root / "code/caf\u00e9")
    assert deliver(MODIFIED, root / "Code/Cafe\u0301/src/A.py") == "src/A.py"
    assert deliver(MODIFIED, f"/System/Volumes/Data{root}/Code/a.py") == ""


def test_a_change_of_case_has_the_folder_listed(watch, root):
    assert watch(root)(FLAGS["is_renamed"], root / "src/a.py", root / "src/A.py") == "src"


def test_a_path_is_spelt_as_the_disk_has_it(root, monkeypatch):
    import fcntl

    # A link stands for the other spelling, which `realpath` would leave as it is.
    write(root, {"Code/a.py": ""})
    (root / "code").symlink_to("Code")
    monkeypatch.setattr(os.path, "realpath", os.path.abspath)
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(fcntl, "F_GETPATH", 50, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda n, *_: os.readlink(b"/proc/self/fd/%d" % n) + b"\0")
    for name in "a.py", "unsaved/b.py", "":
        assert files.real_path(root / "code" / name) == root / "Code" / name
    monkeypatch.setenv("HOME", str(root / "Code"))
    assert "home folder" in files.refusal(root / "code")
