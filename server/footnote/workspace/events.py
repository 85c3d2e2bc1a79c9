"""The operating system's file events: one watch a folder on Linux, one in all elsewhere.

Both sources raise OSError when the system can watch no more.
"""

import ctypes
import errno
import os
import queue
import re
import select
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from footnote.workspace.files import folded, read_small

if TYPE_CHECKING:
    from watchdog.observers.api import BaseObserver

# A relative path, and whether it is known to be a file that was edited, and not made or removed.
Change = tuple[str, bool]
Report = Callable[[Iterable[Change]], None]

EVERYTHING: Change = ("", False)

# 9p is how WSL mounts Windows drives.
_REMOTE = ("nfs", "nfs4", "cifs", "smb3", "9p", "drvfs", "fuse.sshfs", "vboxsf", "ceph", "lustre")

# FSEventStreamEventFlags: MustScanSubDirs, UserDropped, KernelDropped, RootChanged, Mount, Unmount.
_FSEVENTS_RESCAN = 0x01 | 0x02 | 0x04 | 0x20 | 0x40 | 0x80


class Events(Protocol):
    def watch_folder(self, path: str) -> None: ...

    def flush(self) -> None: ...

    def close(self) -> None: ...


def open_events(root: Path, report: Report) -> Events:
    if sys.platform != "linux":
        return TreeEvents(root, report)
    if kind := remote_kind(os.path.realpath(root), os.fsdecode(read_small("/proc/self/mounts"))):
        raise OSError(errno.ENOTSUP, f"{kind} does not report changes made elsewhere")
    return FolderEvents(root, report)


def remote_kind(location: str, mounts: str) -> str | None:
    """The type of the file system at `location`, if another machine can write to it."""
    kinds = {}
    for line in filter(None, mounts.split("\n")):
        _, point, kind, *_ = line.split(" ")
        point = re.sub(r"\\(\d{3})", lambda escape: chr(int(escape[1], 8)), point)
        if Path(location).is_relative_to(point):
            kinds[len(point)] = kind
    kind = kinds[max(kinds)] if kinds else ""
    return kind if kind in _REMOTE else None


class FolderEvents:
    """inotify, on the folders that a scan enters, so that an excluded tree costs no watches.

    The queue is read here and not by watchdog's threads, so that `flush` can empty it.
    """

    _HEADER = struct.Struct("iIII")

    def __init__(self, root: Path, report: Report) -> None:
        from watchdog.observers import inotify_c

        self._inotify, self._flags = inotify_c, inotify_c.InotifyConstants
        self._root, self._report = root, report
        self._folders: dict[int, str] = {}
        self._lock = threading.RLock()
        self._closed = False
        self._queue = inotify_c.inotify_init()
        if self._queue < 0:
            raise OSError(ctypes.get_errno(), "the limit fs.inotify.max_user_instances is reached")
        os.set_blocking(self._queue, False)
        os.set_inheritable(self._queue, False)
        self._stop_signal, self._stop = os.pipe()
        threading.Thread(target=self._run, name="footnote-events", daemon=True).start()

    def watch_folder(self, path: str) -> None:
        flags = self._flags
        mask = flags.IN_MODIFY | flags.IN_ATTRIB | flags.IN_CLOSE_WRITE | flags.IN_MOVE
        mask |= flags.IN_CREATE | flags.IN_DELETE | flags.IN_ONLYDIR | flags.IN_EXCL_UNLINK
        mask |= flags.IN_DONT_FOLLOW if path else 0  # The root itself may be a link.
        location = os.fsencode(os.path.join(self._root, path))
        with self._lock:
            if self._closed:
                return
            watch = self._inotify.inotify_add_watch(self._queue, location, mask)
            if watch >= 0:
                self._folders[watch] = path
            elif ctypes.get_errno() in (errno.ENOSPC, errno.ENOMEM):
                raise OSError(errno.ENOSPC, "the limit fs.inotify.max_user_watches is reached")

    def flush(self) -> None:
        with self._lock:
            if changes := self._read():
                self._report(changes)

    def close(self) -> None:
        with self._lock:
            if not self._closed:
                self._closed = True
                os.write(self._stop, b"!")

    def _run(self) -> None:
        waiting = select.poll()
        waiting.register(self._queue, select.POLLIN)
        waiting.register(self._stop_signal, select.POLLIN)
        while not self._closed:
            waiting.poll()
            self.flush()
        with self._lock:
            for descriptor in (self._queue, self._stop_signal, self._stop):
                os.close(descriptor)

    def _read(self) -> dict[Change, None]:
        """Everything in the queue, in order, without repeats."""
        changes: dict[Change, None] = {}
        if self._closed:
            return changes
        try:
            data = os.read(self._queue, _bytes_waiting(self._queue))
        except BlockingIOError:
            return changes
        offset = 0
        while offset < len(data):
            watch, mask, _, length = self._HEADER.unpack_from(data, offset)
            offset += self._HEADER.size + length
            name = os.fsdecode(data[offset - length : offset].rstrip(b"\0"))
            if change := self._change(watch, mask, name):
                changes[change] = None
        return changes

    def _change(self, watch: int, mask: int, name: str) -> Change | None:
        if mask & self._flags.IN_Q_OVERFLOW:
            return EVERYTHING
        if (folder := self._folders.get(watch)) is None:
            return None
        if mask & self._flags.IN_IGNORED:
            del self._folders[watch]
            return folder, False
        path = f"{folder}/{name}".strip("/")
        is_folder = bool(mask & self._flags.IN_ISDIR)
        if is_folder and mask & self._flags.IN_MOVED_FROM:
            self._forget(path)
        edits = self._flags.IN_MODIFY | self._flags.IN_ATTRIB | self._flags.IN_CLOSE_WRITE
        return path, not is_folder and bool(mask & edits)

    def _forget(self, path: str) -> None:
        """A watch follows its folder, even out of the workspace. A scan adds it again."""
        for watch, folder in list(self._folders.items()):
            if folder == path or folder.startswith(f"{path}/"):
                del self._folders[watch]
                self._inotify.inotify_rm_watch(self._queue, self._inotify.WatchDescriptor(watch))


def _bytes_waiting(descriptor: int) -> int:
    """One read of this size empties the queue, and cannot go on for as long as a writer does."""
    import fcntl
    import termios

    size: int = struct.unpack("i", fcntl.ioctl(descriptor, termios.FIONREAD, bytes(4)))[0]
    return max(size, 4096)


class TreeEvents:
    """watchdog's observer for this system. On macOS and Windows one handle covers a whole tree."""

    # These systems cannot say when all events have been delivered. A small tree is scanned again
    # instead, and for a large one they get a few times their usual delay.
    _SMALL_TREE_FOLDERS = 500
    _DELIVERY_SECONDS = 0.05

    def __init__(self, root: Path, report: Report) -> None:
        from watchdog import events

        self._folders: set[str] = set()
        real_root = os.path.realpath(root)  # macOS reports real paths.
        # It also spells them as the disk does, however the root was opened.
        inside = [folded(name) for name in Path(real_root).parts]

        class Handler(events.FileSystemEventHandler):
            def on_any_event(self, event: events.FileSystemEvent) -> None:
                if isinstance(event, events.EventsLostEvent):
                    report([EVERYTHING])
                    return
                is_edit = isinstance(event, events.FileModifiedEvent)
                old, new = map(os.fsdecode, (event.src_path, event.dest_path))
                # After a change of case the old name still opens, so only a listing tells.
                locations = [os.path.dirname(old)] if folded(old) == folded(new) else [old, new]
                for location in filter(None, locations):
                    names = Path(location).parts
                    is_inside = list(map(folded, names[: len(inside)])) == inside
                    path = "/".join(names[len(inside) :])
                    report([(path, is_edit) if is_inside else EVERYTHING])

        wanted = [
            *(events.FileCreatedEvent, events.FileDeletedEvent, events.FileMovedEvent),
            *(events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
            *(events.FileModifiedEvent, events.FileAttribEvent, events.EventsLostEvent),
        ]
        self._report = report
        self._observer = _observer(report, self._DELIVERY_SECONDS / 2)
        self._observer.schedule(Handler(), real_root, recursive=True, event_filter=wanted)
        try:
            self._observer.start()
        except queue.Empty:  # All that watchdog says on Windows, when it cannot open the folder.
            raise OSError(errno.EIO, "it could not be opened for watching") from None

    def watch_folder(self, path: str) -> None:
        if len(self._folders) <= self._SMALL_TREE_FOLDERS:
            self._folders.add(path)

    def flush(self) -> None:
        if len(self._folders) <= self._SMALL_TREE_FOLDERS:
            self._report([EVERYTHING])
        else:
            time.sleep(self._DELIVERY_SECONDS)

    def close(self) -> None:
        self._observer.stop()


def _observer(report: Report, batch_seconds: float) -> "BaseObserver":
    """watchdog says when events were lost on every system but macOS, where the flags tell."""
    from watchdog.observers import Observer, api

    if Observer.__module__ != "watchdog.observers.fsevents":
        # On Windows it holds events back for this long, which by default is a second.
        return Observer(timeout=batch_seconds)
    from watchdog.observers.fsevents import FSEventsEmitter

    class Emitter(FSEventsEmitter):
        def events_callback(
            self, paths: list[bytes], inodes: list[int], flags: list[int], ids: list[int]
        ) -> None:
            # The scan covers the other events too. watchdog would stop for good at a moved root.
            if any(flag & _FSEVENTS_RESCAN for flag in flags):
                report([EVERYTHING])
            else:
                super().events_callback(paths, inodes, flags, ids)

    return api.BaseObserver(Emitter)
