"""A file that lies in an installed library, as a document that says so."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from footnote.base.errors import FootnoteError
from footnote.base.settings import Settings
from footnote.base.text import Unreadable
from footnote.base.uris import to_path, to_uri
from footnote.evidence.document import Document
from footnote.evidence.origin import LIBRARIES, Dependency
from footnote.index.live import Index
from footnote.languages import language_of
from footnote.languages.libraries import Entry, locator_of
from footnote.workspace.exclusion import Kind
from footnote.workspace.files import find_repository, read_text
from footnote.workspace.rules import Rules

TURNED_OFF = "Libraries are turned off, by the setting dependencies (FOOTNOTE_DEPENDENCIES)."


def document(index: Index, settings: Settings, uri: str) -> Document:
    """As `Index.document`, but a library's file is known as one."""
    if not settings.dependencies:
        if uri == LIBRARIES:
            raise FootnoteError(TURNED_OFF)
    elif (file := to_path(uri)) and (entry := _entry(index, file)):
        if file != entry.library.folder / entry.inner:
            index.document(uri)  # A link is also judged as it was named.
        return Reader(index, settings).read(entry)
    return index.document(uri)


class Reader:
    """Reads libraries' files. It keeps the rules that it meets, so it lasts for one request."""

    def __init__(self, index: Index, settings: Settings) -> None:
        self._index, self._settings = index, settings
        self._rules, self._top = cache(Rules), cache(find_repository)

    def read(self, entry: Entry) -> Document:
        library, inner = entry
        uri, found = to_uri(library.folder / inner), None
        if not self._is_apart(entry) or self.is_barred(entry):
            found = self._index.document(uri)
        elif uri in self._index.buffers:
            with suppress(FootnoteError):
                found = self._index.document(uri)
        try:
            limit = self._settings.max_file_bytes
            found = found or Document(uri, inner, read_text(library.folder, inner, limit))
        except Unreadable as reason:
            raise Unreadable(f"Cannot read {library.path(inner)}: {reason}.") from None
        return replace(found, path=library.path(inner), origin=Dependency(library.package))

    def is_barred(self, entry: Entry) -> bool:
        file = entry.library.folder / entry.inner
        if not self._is_apart(entry):
            return self._index.barred(file) is not None
        top = self._top(entry.library.folder) or Path(file.anchor)
        why = self._rules(top).exclusion(file.relative_to(top).as_posix())
        # Homebrew, pyenv and a home with dotfiles are repositories that ignore what is installed.
        return bool(why and not why.may_be_asked_about and why.kind is not Kind.GIT)

    def _is_apart(self, entry: Entry) -> bool:
        """Whether it is in no checkout or workspace folder, whose own rules would judge it."""
        location = self._index.locate(entry.library.folder / entry.inner)
        return not (entry.library.is_checkout or location.folder)


def _entry(index: Index, file: Path) -> Entry | None:
    location = index.locate(file)
    if location.folder and not ((why := location.exclusion()) and why.kind is Kind.DEPENDENCY):
        return None
    kind = locator_of(language_of(location.file.name).family)
    library = kind.holding(location.file) if kind else None
    return Entry.of(library, location.file) if library else None
