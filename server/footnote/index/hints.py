"""What other threads tell a folder's thread, and how they wait for it."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from footnote.index.backlog import Arrival


@dataclass
class Work:
    # Something at or below each of these may have changed. "" is the root.
    paths: set[str] = field(default_factory=set)
    distrust_stamps: bool = False
    arrivals: list[Arrival] = field(default_factory=list)


class Hints:
    """They are counted, so that a file that never stops changing starves no question."""

    def __init__(self) -> None:
        self.is_closed = False
        self._changed = threading.Condition()
        self._work = Work({""})
        self._added, self._wanted, self._taken, self._handled = 1, 1, 0, 0

    def add(self, path: str, distrust_stamps: bool = False) -> None:
        with self._changed:
            self._work.paths.add(path)
            self._work.distrust_stamps |= distrust_stamps
            self._added += 1
            self._changed.notify_all()

    def add_arrival(self, arrival: Arrival) -> None:
        with self._changed:
            self._work.arrivals.append(arrival)
            self.add(arrival.path)

    def wait_until_handled(self, seconds: float | None, gives_up: Callable[[], bool]) -> bool:
        """Whether all that was added so far has been. `gives_up` is asked at each `wake`."""
        with self._changed:
            wanted = self._wanted = self._added
            if self._handled < wanted:
                self._changed.notify_all()
                self._changed.wait_for(
                    lambda: self._handled >= wanted or self.is_closed or gives_up(), seconds
                )
            return self._handled >= wanted

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def close(self) -> None:
        self.is_closed = True
        self.wake()

    # For the folder's thread

    def wait_for_any(self, seconds: float | None) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: bool(self._work.paths) or self.is_closed, seconds)

    def take(self, settle_seconds: float) -> Work | None:
        """Waits for hints, and then for the rest of their burst, unless a question is waiting."""
        with self._changed:
            self.wait_for_any(None)
            self._changed.wait_for(lambda: self._wanted > self._handled, settle_seconds)
            work, self._work, self._taken = self._work, Work(), self._added
            return None if self.is_closed else work

    def mark_handled(self) -> None:
        self._handled = self._taken
        self.wake()
