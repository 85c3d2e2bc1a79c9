"""The notebooks that an editor has open: which cells each has, in order, and their text."""

from collections.abc import Callable
from dataclasses import dataclass, field

from lsprotocol import types

from footnote.engine import NOTEBOOK_FILES, Cell
from footnote.lsp.buffers import Buffer

SYNC = types.NotebookDocumentSyncOptions(
    notebook_selector=[
        types.NotebookDocumentFilterWithNotebook(
            notebook=types.NotebookDocumentFilterPattern(pattern=pattern)
        )
        for pattern in NOTEBOOK_FILES
    ],
    save=True,
)


@dataclass
class Notebook:
    """`new_buffer` makes one that counts positions as this editor does."""

    new_buffer: Callable[[str], Buffer]
    order: list[types.NotebookCell] = field(default_factory=list)
    buffers: dict[str, Buffer] = field(default_factory=dict)
    languages: dict[str, str] = field(default_factory=dict)

    def open(self, params: types.DidOpenNotebookDocumentParams) -> None:
        self.order = list(params.notebook_document.cells)
        for item in params.cell_text_documents:
            self._open_cell(item)

    def apply(self, changes: types.NotebookDocumentCellChanges) -> None:
        if structure := changes.structure:
            splice = structure.array
            self.order[splice.start : splice.start + splice.delete_count] = splice.cells or ()
            for closed in structure.did_close or ():
                self.buffers.pop(closed.uri, None)
                self.languages.pop(closed.uri, None)
            for item in structure.did_open or ():
                self._open_cell(item)
        if changed := {cell.document: cell for cell in changes.data or ()}:
            self.order = [changed.get(cell.document, cell) for cell in self.order]
        for content in changes.text_content or ():
            if buffer := self.buffers.get(content.document.uri):
                for change in content.changes:
                    buffer.apply(change)

    def cells(self) -> list[Cell]:
        return list(map(self._cell, self.order))

    def _cell(self, cell: types.NotebookCell) -> Cell:
        uri, is_prose = cell.document, cell.kind == types.NotebookCellKind.Markup
        text = self.buffers[uri].text if uri in self.buffers else ""
        return Cell(uri, "markdown" if is_prose else self.languages.get(uri, ""), text)

    def _open_cell(self, item: types.TextDocumentItem) -> None:
        self.buffers[item.uri] = self.new_buffer(item.text)
        self.languages[item.uri] = getattr(item.language_id, "value", item.language_id)
