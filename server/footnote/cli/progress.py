"""A progress bar, shown only on a terminal and only once the work has proved long."""

import sys
import threading
import time
from typing import TYPE_CHECKING, Self

from footnote.cli.output import is_terminal

if TYPE_CHECKING:
    import rich.progress

PATIENCE_SECONDS = 0.5


class Progress:
    def __init__(self, label: str, unit: str) -> None:
        self._label, self._unit = label, unit
        self.is_wanted = is_terminal(sys.stderr)
        self._due = time.monotonic() + PATIENCE_SECONDS
        self._bar: rich.progress.Progress | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self.is_wanted = False
            if self._bar:
                self._bar.stop()

    def update(self, done: int, total: int) -> None:
        """From any thread. A `total` of 0 is not known yet."""
        with self._lock:
            if not self.is_wanted or time.monotonic() < self._due:
                return
            bar = self._bar = self._bar or self._start()
            tally = f"{done:,}/{total:,} {self._unit}" if total else ""
            bar.update(bar.task_ids[0], completed=done, total=total or None, tally=tally)

    def _start(self) -> "rich.progress.Progress":
        from rich import console, progress

        bar = progress.Progress(
            self._label,
            progress.BarColumn(30, complete_style="cyan", pulse_style="cyan"),
            "{task.fields[tally]}",
            progress.TimeRemainingColumn(compact=True),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        bar.add_task("", total=None, tally="")
        bar.start()
        return bar
