"""Files that a rule has excluded since the user's last yes. They stay local until the next."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec

from footnote.base.storage import StorageError
from footnote.voyage.consent import ConsentStore
from footnote.workspace.recorded import RecordedRules

Excludes = Callable[[str], object]


@dataclass(frozen=True)
class Held:
    """The paths that one folder holds back."""

    # By the record of each set of rules.
    rules: dict[bytes, Excludes]
    kept_records: frozenset[bytes] = frozenset()

    def __contains__(self, path: str) -> bool:
        return any(excludes(path) for excludes in self.rules.values())

    @property
    def kept(self) -> "Held":
        """The part that the user has been asked about, and wants to stay local."""
        return Held({record: self.rules[record] for record in self.kept_records})


class PastRules:
    """They are stored with the consent, so they outlast a restart and bind every process."""

    def __init__(self, consent: ConsentStore) -> None:
        self._consent = consent
        self._unstored: set[tuple[Path, bytes]] = set()
        self._rules: dict[Path, dict[bytes, Excludes]] = {}
        self._lock = threading.Lock()

    def remember(self, root: Path, record: bytes) -> None:
        with self._lock, suppress(StorageError):
            self._unstored.add((root, record))
            self._store()

    def held(self, root: Path) -> Held:
        """Fails, and so stops whatever was to be sent, while some rules cannot be stored."""
        with self._lock:
            self._store()
            past, known = self._consent.past_rules(root), self._rules.get(root, {})
            rules = self._rules[root] = {r: known.get(r) or _excludes(root, r) for r in past}
        return Held(rules, frozenset(record for record, is_kept in past.items() if is_kept))

    def _store(self) -> None:
        for root, record in list(self._unstored):
            self._consent.remember(root, record)
            self._unstored.remove((root, record))


def _excludes(root: Path, record: bytes) -> Excludes:
    try:
        return cache(RecordedRules(root, record).exclusion)
    except msgspec.DecodeError:  # Nobody knows what it excluded, so the user is asked again.
        return lambda path: True
