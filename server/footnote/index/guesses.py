"""The files whose encoding had to be guessed. No detector is always right, so each is owned to."""

from collections.abc import Iterable

from footnote.base.text import some
from footnote.base.uris import uri_below
from footnote.evidence.document import Passage
from footnote.index.snapshot import Snapshot

GUESSED = (
    "The encoding of what is not UTF-8 was guessed: {}. If it is garbled, give the right one in "
    "the setting legacyEncoding (FOOTNOTE_LEGACY_ENCODING)."
)


def guesses(snapshot: Snapshot, among: Iterable[Passage] | None = None) -> list[tuple[str, str]]:
    """Each one's path and encoding: of all the files, or of those that these passages are in."""
    if not (parts := [part for part in snapshot.parts if part.segment.guessed]):
        return []
    uris = None if among is None else {passage.uri: passage.path for passage in among}
    return sorted(
        (path, part.segment.guessed[path])
        for part in parts
        for path in (part.segment.guessed if uris is None else {*uris.values()})
        if path in part.segment.guessed and part.live[part.segment.numbers[path]]
        if uris is None or uri_below(part.root, path) in uris
    )


def notices(guessed: list[tuple[str, str]]) -> tuple[str, ...]:
    names = [f"{path} as {encoding}" for path, encoding in guessed]
    return (GUESSED.format(some(names)),) if names else ()
