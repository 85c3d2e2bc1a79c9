"""The lines that mention a name, found through the word index and confirmed in the text."""

import re
from collections.abc import Iterator
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from footnote.index.snapshot import Snapshot
from footnote.index.words import split_identifier
from footnote.navigate.codebase import SourceFile
from footnote.navigate.components import component_files


def files_with(name: str, snapshot: Snapshot) -> NDArray[np.int32]:
    """The numbers of the files that may mention this name, ascending."""
    found = np.unique(snapshot.file_of_chunk[snapshot.chunks_mentioning(name)])
    if len(words := split_identifier(name)) > 1 and component_files(snapshot, name):
        # Markup may write `UserCard` as `user-card`.
        holders = (files_with(word, snapshot) for word in words)
        markup = reduce(np.intersect1d, holders, np.array(component_files(snapshot), np.int32))
        return np.union1d(found, markup)
    return found


def lines_with(name: str, source: SourceFile) -> Iterator[int]:
    """The lines that hold this name as a whole word, but for where it is defined."""
    text = source.text
    if source.language.as_code:
        text = "\n".join(map(" ".join, zip(source.document.lines, source.code, strict=False)))
    letter = source.naming.letter
    defined: set[int] | None = None
    number, counted, latest = 1, 0, 0
    # The name comes first, which lets the engine skip ahead to it.
    for match in re.finditer(f"{re.escape(name)}(?<!{letter}{'.' * len(name)})(?!{letter})", text):
        if defined is None:
            defined = {symbol.definition.line for symbol in source.named(name)}
        number += text.count("\n", counted, match.start())
        counted = match.start()
        if number in defined:
            defined.remove(number)
        elif number != latest:
            yield number
            latest = number


def is_comment(source: SourceFile, number: int) -> bool:
    comments = source.language.comments
    line = source.document.lines[number - 1].lstrip()
    return bool(comments) and line.startswith((*comments, "* "))
