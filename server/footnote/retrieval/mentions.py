"""The lines that mention a name, found through the word index and confirmed in the text."""

import re
from collections.abc import Iterator

import numpy as np

from footnote.retrieval.codebase import Codebase, SourceFile
from footnote.syntax.languages import LANGUAGES


class Mentions:
    def __init__(self, codebase: Codebase, name: str) -> None:
        self._snapshot, self._name = codebase.snapshot, name
        self._word = re.compile(rf"{re.escape(name)}(?<![\w$]{'.' * len(name)})(?![\w$])")
        self._chunks = np.unique(self._snapshot.chunks_mentioning(name))
        # The numbers of the files that may mention it.
        self.files = np.unique(self._snapshot.file_of_chunk[self._chunks])

    def lines(self, source: SourceFile) -> Iterator[int]:
        """Its lines in this file, but for those that define it."""
        text = source.document.text
        defined: set[int] | None = None
        number, counted, latest = 1, 0, 0
        for match in self._word.finditer(text):
            if defined is None:
                defined = {symbol.definition.line for symbol in source.named(self._name)}
            number += text.count("\n", counted, match.start())
            counted = match.start()
            if number != latest and number not in defined:
                yield number
            latest = number


def is_comment(source: SourceFile, number: int) -> bool:
    language = LANGUAGES.get(source.language)
    line = source.document.lines[number - 1].lstrip()
    return language is not None and line.startswith((*language.comments, "* "))
