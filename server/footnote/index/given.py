"""An index of documents that are on no disk, such as those of a published repository."""

from collections.abc import Mapping
from pathlib import Path

from footnote.evidence.document import Document
from footnote.index.documents import Documents
from footnote.index.segment import Segment
from footnote.index.snapshot import IndexedFile, Layer, Part, Snapshot


class GivenSnapshot(Snapshot):
    """For ranking. Each root is only a name, for a segment and its documents by path."""

    def __init__(self, given: Mapping[Path, tuple[Segment, Mapping[str, Document]]]) -> None:
        self._given = given
        # It only keeps the outlines: no file is read, so none can be stale.
        outlines = Documents(lambda root, path: "", lambda root, path: None)
        super().__init__([(root, Layer.of(s), {}) for root, (s, _) in given.items()], outlines)

    def document(self, file: IndexedFile) -> Document:
        return self._given[file.root][1][file.path]

    def _lines(
        self, chunk: int, start: int = 0, end: int = 0
    ) -> tuple[Part, int, list[str], Document]:
        part, file = self._locate(number := self.file_of_chunk.item(chunk))
        if not end:
            start, end = part.segment.chunks.item(chunk - part.first_chunk)[:2]
        document = self.document(self.file_at(number))
        return part, file, document.lines[start - 1 : end], document
