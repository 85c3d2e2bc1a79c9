"""Components are defined and named by their files, of which records know nothing."""

from weakref import WeakKeyDictionary

from footnote.index.roles import folder_and_name
from footnote.index.segment import Segment
from footnote.index.snapshot import Snapshot
from footnote.languages import LANGUAGES
from footnote.languages.model import component_name

_ENDINGS = tuple(f".{e}" for row in LANGUAGES.values() if row.as_code for e in row.endings.split())
_BY_NAME: WeakKeyDictionary[Segment, dict[str, list[int]]] = WeakKeyDictionary()


def name_of_component(path: str) -> str:
    return component_name(folder_and_name(path)[1].partition(".")[0])


def component_files(snapshot: Snapshot, name: str | None = None) -> list[int]:
    """The numbers of the components that have this name, or of all."""
    numbers = []
    for part in snapshot.parts:
        named = _by_name(part.segment)
        for group in named.values() if name is None else [named.get(name, [])]:
            numbers += [part.first_file + number for number in group]
    return [number for number in numbers if snapshot.live_files[number]]


def _by_name(segment: Segment) -> dict[str, list[int]]:
    if (found := _BY_NAME.get(segment)) is None:
        found = {}
        for number, path in enumerate(segment.paths):
            if path.endswith(_ENDINGS):
                found.setdefault(name_of_component(path), []).append(number)
        _BY_NAME[segment] = found
    return found
