"""Hints that a path may have changed: from file events, or by polling where there are none."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable
from typing import Literal

from footnote.workspace.builtin import DEPENDENCY_MARKERS, PROJECT_MARKERS
from footnote.workspace.events import EVERYTHING, Change, Events, open_events
from footnote.workspace.rules import Rules
from footnote.workspace.scan import scan

log = logging.getLogger(__name__)

TICK_SECONDS = 3.0
# Polling rests this many times as long as it works, whatever the size of the workspace.
POLLING_REST = 200


class Watcher:
    """Calls `on_change` with a relative path, or "" for everything, at once and on any thread."""

    def __init__(self, rules: Rules, on_change: Callable[[str], None]) -> None:
        self.mode: Literal["events", "polling"] = "events"
        self._rules, self._on_change = rules, on_change
        self._events: Events | None = None
        self._closed = threading.Event()
        self._lock = threading.Lock()
        self._outer: dict[str, tuple[int, ...]] = {}
        self._root_inode: tuple[int, ...] = ()

    def start(self) -> None:
        self._root_inode = _identity(str(self._rules.root))[:1]
        self._check_outer_files()
        self._open_events()
        threading.Thread(target=self._tick, name="footnote-watch", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            self._close_events()

    def watch_folder(self, path: str) -> None:
        """Call before listing the folder, so that no change falls between the two."""
        try:
            if events := self._events:
                events.watch_folder(path)
        except OSError as error:
            self._start_polling(error)

    def flush(self) -> None:
        """Return once every change made before the call has been reported."""
        if events := self._events:
            events.flush()
            self._check_root()
            self._check_outer_files()
        else:
            self._report([EVERYTHING])

    def _report(self, changes: Iterable[Change]) -> None:
        try:
            paths = [path for path, is_edit in changes if self._matters(path, is_edit)]
            if "" in paths and not os.path.isdir(self._rules.root):
                self._root_inode = ()  # The folder that takes its place may be given the same one.
            if any(paths):  # A rule for one of them may have been written a moment ago.
                self._check_outer_files()
            for path in paths:
                if not self._closed.is_set():
                    self._on_change(path)
        except Exception:  # It would end the thread, and with it all watching.
            log.debug("A change could not be reported", exc_info=True)

    def _matters(self, path: str, is_edit: bool) -> bool:
        if not path:
            return True
        folder, _, name = path.rpartition("/")
        is_rule_file = self._rules.is_rule_file(path)
        if is_rule_file and name in (*DEPENDENCY_MARKERS, *PROJECT_MARKERS):
            # It may be the very reason why its folder is excluded.
            return not self._rules.exclusion(folder.rpartition("/")[0], is_dir=True)
        # An excluded file is listed, so its coming and going matters, but not its text.
        if is_edit and not is_rule_file:
            return not self._rules.exclusion(path)
        return not self._rules.exclusion(folder, is_dir=True)

    def _check_outer_files(self) -> None:
        """Rule files outside the tree are few, and may not exist yet, so they are not watched."""
        now = {file: _identity(file) for file in self._rules.outer_files()}
        # A file that is new to the list may have changed since the rules read it.
        if self._outer and now != self._outer:
            self._report([EVERYTHING])
        self._outer = now

    def _check_root(self) -> None:
        """The root can be replaced as a whole, and no watch inside it would say so."""
        with self._lock:
            if (inode := _identity(str(self._rules.root))[:1]) != self._root_inode:
                if inode and self._events:
                    self._close_events()
                    self._open_events()
                self._report([EVERYTHING])
                self._root_inode = inode

    def _start_polling(self, error: OSError) -> None:
        # The watches go back to the system, where other programs are short of them too.
        self._close_events()
        if self.mode != "polling":
            self.mode = "polling"
            log.warning(
                "Cannot watch %s (%s), so Footnote is polling it. Answers are still current.",
                self._rules.root,
                error.strerror or error,
            )

    def _open_events(self) -> None:
        try:
            self._events = open_events(self._rules.root, self._report)
        except OSError as error:
            self._start_polling(error)

    def _close_events(self) -> None:
        events, self._events = self._events, None
        if events:
            events.close()

    def _tick(self) -> None:
        seen, pause = None, TICK_SECONDS
        while not self._closed.wait(pause):
            self._check_root()
            self._check_outer_files()
            if self.mode == "polling":
                started = time.thread_time()
                state = self._poll()
                if state is None or state != seen:
                    self._report([EVERYTHING])
                seen = state
                pause = max(TICK_SECONDS, POLLING_REST * (time.thread_time() - started))

    def _poll(self) -> int | None:
        """Changes when the workspace does, even back again. None while a stamp is in doubt."""
        root, folders = self._rules.root, list[str]()
        # Rules of its own, read afresh: an ignore file may itself be ignored.
        files = scan(self._rules.fresh(), max_files=sys.maxsize, on_folder=folders.append).files
        if not all(stamp for stamp, _ in files.values()):
            return None
        identities = (_identity(os.path.join(root, folder)) for folder in folders)
        return hash(frozenset((*files.items(), *identities)))


def _identity(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
