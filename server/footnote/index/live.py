"""The whole workspace's index: its folders, with the editor's buffers laid over them."""

import re
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from footnote.base.errors import FootnoteError
from footnote.base.pages import pages_folder
from footnote.base.settings import Settings
from footnote.base.text import Unreadable, digest
from footnote.base.uris import canonical, to_path, to_uri
from footnote.evidence.document import Document
from footnote.index.buffers import Buffer, Cell, NotebookBuffer, ReadBuffer
from footnote.index.builder import Builder, Recipe
from footnote.index.documents import Documents
from footnote.index.folder import FolderIndex
from footnote.index.layers import Layers
from footnote.index.segment import Segment, merge
from footnote.index.snapshot import Layer, Snapshot
from footnote.index.status import status_of
from footnote.languages import language_of
from footnote.syntax.outline import Outline
from footnote.syntax.parse import outline
from footnote.workspace.exclusion import Exclusion, strongest
from footnote.workspace.files import check_text, real_path
from footnote.workspace.roots import NO_ROOT
from footnote.workspace.rules import outside_exclusion

# How long a question waits for a large change, such as a checkout, before it goes ahead.
PATIENCE_SECONDS = 20


@dataclass(frozen=True)
class Location:
    """Where a file really is. Under no workspace folder, its `path` is absolute."""

    file: Path
    folder: FolderIndex | None
    path: str

    @cached_property
    def uri(self) -> str:
        return to_uri(self.folder.root / self.path if self.folder else self.file)

    def exclusion(self) -> Exclusion | None:
        if self.folder:
            return self.folder.rules.exclusion(self.path, self.file.is_dir())
        return outside_exclusion(self.file)


class Index:
    def __init__(
        self,
        settings: Settings,
        watch: bool,
        on_change: Callable[[], None],
        on_rules: Callable[[Path, bytes], None] = lambda root, record: None,
    ) -> None:
        self._on_rules = on_rules
        self._settings, self._watch, self._on_change = settings, watch, on_change
        recipe = Recipe(settings.local_model, settings.max_file_bytes, settings.legacy_encoding)
        self._builder, self._read = Builder(recipe), recipe.read
        self._documents = Documents(self._read, self._found_stale)
        # These two are replaced, never changed, so that other threads can read them unlocked.
        self.folders: dict[Path, FolderIndex] = {}
        self.buffers: dict[str, Buffer] = {}
        self._composing = threading.Lock()
        self._saved: tuple[object, Snapshot] | None = None
        self._current: tuple[object, Snapshot] | None = None
        self._publishing = threading.Lock()
        self._publish_status()

    def add_root(self, root: Path) -> None:
        if all(folder.real_root != real_path(root) for folder in self.folders.values()):
            folder = FolderIndex(
                root, self._settings, self._builder, self._watch, self._changed, self._on_rules
            )
            self.folders = self.folders | {root: folder}
            self._publish_status()
            folder.start()

    def remove_root(self, root: Path) -> None:
        if folder := self.folders.get(root):
            self.folders = {path: other for path, other in self.folders.items() if path != root}
            folder.close()
            self._changed()

    def _changed(self) -> None:
        # The segments that these hold may be large, and replaced by now.
        self._saved = self._current = None
        self._publish_status()
        self._on_change()

    def _publish_status(self) -> None:
        """Whoever changes a folder works the status out, so that reading it costs nothing."""
        with self._publishing:
            self.status = status_of(list(self.folders.values()), self.saved())

    def close(self) -> None:
        for folder in self.folders.values():
            folder.close()

    def set_buffer(self, uri: str, text: str | Sequence[Cell] | None) -> None:
        buffers, uri = dict(self.buffers), canonical(uri)
        if text is None:
            buffers.pop(uri, None)
        elif isinstance(text, str):
            buffers[uri] = Buffer(text, uri)
        else:
            buffers[uri] = NotebookBuffer(text, to_path(uri))
        self.buffers = buffers

    def notebook_of(self, uri: str) -> tuple[str, int]:
        """For a cell's URI, its notebook's and its number. For any other, itself and 0."""
        for notebook, buffer in self.buffers.items():
            for number, cell in enumerate(buffer.cells, 1):
                if cell.uri == uri:
                    return notebook, number
        return uri, 0

    def hint(self, uri: str) -> None:
        if (file := to_path(uri)) and (location := self.locate(file)).folder:
            location.folder.hint(location.path)

    def rescan_unwatched(self) -> None:
        """Nothing else tells a folder with no watcher of what was saved since it was opened."""
        if not self._watch:
            for folder in self.folders.values():
                folder.hint("")

    def _found_stale(self, root: Path, path: str) -> None:
        if folder := self.folders.get(root):
            folder.hint(path)

    def locate(self, file: Path) -> Location:
        """Links are followed first, so that none hides an excluded file under another name."""
        real = real_path(file)
        holders = [f for f in self.folders.values() if real.is_relative_to(f.real_root)]
        holders = [folder for folder in holders if folder.may_be_read]
        if folder := max(holders, key=lambda f: len(f.real_root.parts), default=None):
            return Location(real, folder, real.relative_to(folder.real_root).as_posix())
        return Location(real, None, real.as_posix())

    def document(self, uri: str) -> Document:
        """A file's current text, if it may be asked about. A cell's URI gives its notebook."""
        return self._document(self.notebook_of(uri)[0], self.buffers)

    def _document(self, uri: str, buffers: dict[str, Buffer]) -> Document:
        uri, file, limit = canonical(uri), to_path(uri), self._settings.max_file_bytes
        buffer = buffers.get(uri)
        if file is None:
            # An untitled buffer, or a view of a file, such as an old version in a diff.
            name, location = unquote(urlsplit(uri).path) or "untitled", None
            shown = to_path(f"file://{quote(name)}") if name.startswith("/") else None
            why = self.barred(shown) if shown else None
        else:
            location = self.locate(file)
            name, why = location.path, self.barred(file, location)
            buffer = buffer or buffers.get(location.uri)
        if why:
            raise FootnoteError(f"{name} is excluded by {why.rule}, so it is never read or sent.")
        try:
            if buffer:
                text = buffer.current(self._read).text
                check_text(text, limit)
            elif location:
                text = self._read(location.file.parent, location.file.name)
            else:
                raise Unreadable("it is not open")
        except Unreadable as reason:
            raise Unreadable(f"Cannot read {name}: {reason}.") from None
        return Document(location.uri if location else uri, name, text)

    def outline(self, document: Document) -> Outline:
        """The stored one, unless the text is not in the latest snapshot."""
        snapshot = latest[1] if (latest := self._current) else self.saved()
        if (file := snapshot.file(document.uri)) and file.digest == digest(document.raw):
            return snapshot.outline(file)
        return outline(document.text, language_of(document.path))

    def barred(self, file: Path, location: Location | None = None) -> Exclusion | None:
        """Why this file may not even be asked about."""
        exclusions = self._exclusions(file, location or self.locate(file))
        return strongest(*(why for why in exclusions if why and not why.may_be_asked_about))

    def _exclusions(self, file: Path, location: Location) -> list[Exclusion | None]:
        """A file reached through a link is judged both as it was named and as it really is."""
        folder = location.folder
        if file == (folder.root / location.path if folder else location.file):
            return [location.exclusion()]
        holders = (f for f in self.folders.values() if file.is_relative_to(f.root))
        as_named = [f.rules.exclusion(file.relative_to(f.root).as_posix()) for f in holders]
        return [location.exclusion(), outside_exclusion(file), *as_named]

    def catch_up(self, patience: float | None = PATIENCE_SECONDS) -> bool:
        results = [folder.catch_up(patience) for folder in self.folders.values()]
        return all(results)

    def saved(self) -> Snapshot:
        """The files on the disk, as far as they are indexed."""
        layers = {folder: folder.state.layers for folder in self.folders.values()}
        latest = self._saved
        if not latest or latest[0] != layers:
            latest = self._saved = layers, self._compose(layers, {}, True)
        return latest[1]

    def current(self, request: str = "") -> Snapshot:
        """Waits for every change made so far, and takes in the open buffers.

        A large file that is in a backlog is left out, unless the `request` holds its name.
        """
        complete = self.catch_up()
        states = {folder: folder.state for folder in self.folders.values()}
        layers, buffers = {folder: state.layers for folder, state in states.items()}, self.buffers
        left_out = []
        for folder, path in ((f, p) for f, state in states.items() for p in sorted(state.lagging)):
            uri, name = to_uri(folder.root / path), path.rpartition("/")[2]
            if not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", request):
                left_out.append((folder.root, path))
            elif uri not in buffers:
                # Held as a buffer is, since the disk will have moved on before it is shown.
                with suppress(Unreadable):
                    text = self._read(folder.root, path)
                    buffers = buffers | {uri: ReadBuffer(text)}
        is_special = buffers is not self.buffers
        # A notebook's outputs and lines may have been saved since, with no change to its cells.
        buffers = {uri: b.current(self._read) for uri, b in buffers.items()}
        if is_special:  # It is of use to no other question, and holds none up.
            return self._compose(layers, buffers, complete, left_out)
        with self._composing:
            inputs = layers, buffers, complete, left_out, [f.rules_loaded for f in states]
            latest = self._current
            if not latest or latest[0] != inputs:
                latest = self._current = inputs, self._compose(layers, buffers, complete, left_out)
            return latest[1]

    def _compose(
        self,
        layers: dict[FolderIndex, Layers],
        buffers: dict[str, Buffer],
        complete: bool,
        left_out: Sequence[tuple[Path, str]] = (),
    ) -> Snapshot:
        unsaved = self._unsaved(layers, buffers, left_out)
        parts: list[tuple[Path, Layer, dict[str, Document]]] = []
        for folder, saved in layers.items():
            edited = unsaved.get(folder, {})
            for layer in (saved.without(edited) if edited else saved).layers:
                parts.append((folder.root, _without_inner(layer, folder, list(layers)), {}))
            parts += [_overlay(folder.root, edited)] if edited else []
        if not any(f.may_be_read for f in layers) and (loose := self._loose(buffers)):
            parts.append(_overlay(NO_ROOT, loose))
        return Snapshot(parts, self._documents, complete, left_out)

    def _unsaved(
        self,
        layers: dict[FolderIndex, Layers],
        buffers: dict[str, Buffer],
        left_out: Sequence[tuple[Path, str]],
    ) -> dict[FolderIndex, dict[str, tuple[Document, Segment]]]:
        """The buffers that count, and that differ from what is indexed."""
        unsaved: dict[FolderIndex, dict[str, tuple[Document, Segment]]] = {}
        for uri, buffer in buffers.items():
            if not (file := to_path(uri)) or not (location := self.locate(file)).folder:
                continue
            folder, path = location.folder, location.path
            if folder not in layers or (folder.root, path) in left_out:
                continue
            with suppress(Unreadable):  # A notebook's JSON in mid-edit: what is saved stands.
                if layers[folder].digest(path) != buffer.digest and not location.exclusion():
                    document = Document(location.uri, path, buffer.text)
                    unsaved.setdefault(folder, {})[path] = document, self._segment(buffer, document)
        return unsaved

    def _loose(self, buffers: dict[str, Buffer]) -> dict[str, tuple[Document, Segment]]:
        """With no folder, the open files are the workspace, but for views and Footnote's pages."""
        loose = {}
        for uri, buffer in buffers.items():
            file = to_path(uri)
            if uri.startswith(("file:", "untitled:")) and not (
                file and file.parent == pages_folder()
            ):
                with suppress(FootnoteError):
                    document = self._document(uri, buffers)
                    loose[document.path] = document, self._segment(buffer, document)
        return loose

    def _segment(self, buffer: Buffer, document: Document) -> Segment:
        if (path := document.path) not in buffer.segments:
            buffer.segments[path] = self._builder.build_unsaved(document, buffer.digest)
        return buffer.segments[path]


def _overlay(
    root: Path, edited: dict[str, tuple[Document, Segment]]
) -> tuple[Path, Layer, dict[str, Document]]:
    layers = [Layer.of(segment) for _, segment in edited.values()]
    documents = {path: document for path, (document, _) in edited.items()}
    return root, Layer.of(merge(layers)) if len(layers) > 1 else layers[0], documents


def _without_inner(layer: Layer, folder: FolderIndex, folders: Sequence[FolderIndex]) -> Layer:
    """A file belongs to the innermost workspace folder that holds it."""
    for inner in folders:
        if inner is not folder and inner.real_root.is_relative_to(folder.real_root):
            path = inner.real_root.relative_to(folder.real_root).as_posix()
            layer = layer.without(layer.segment.under(path))
    return layer
