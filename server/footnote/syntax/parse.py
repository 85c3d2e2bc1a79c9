"""The outline of a text: what the index stores for each version of a file."""

from footnote.base.text import split_lines
from footnote.languages import TEXT, dialect
from footnote.languages.cells import sections
from footnote.languages.model import Language
from footnote.syntax.chunks import cut
from footnote.syntax.headings import MOST_HEADINGS, sections_of
from footnote.syntax.outline import Definition, Import, Outline

# Part of the key of stored outlines: raise it whenever the same text would give another outline.
VERSION = 19
# A chunk takes kilobytes to index, however short it is.
MOST_CHUNKS = 30_000


def outline(text: str, language: Language) -> Outline:
    """Text that cannot be parsed within bounds has no definitions, and is cut at paragraphs."""
    lines = split_lines(text)
    if language.has_cells:
        from footnote.syntax.notebooks import joined

        if 0 < len(cells := sections(text)) <= MOST_CHUNKS:
            return joined(cells, lines, outline)
        language = TEXT
    language = dialect(text, language)
    definitions: list[Definition] = []
    imports: list[Import] = []
    is_partial = False
    if language.headings:
        definitions = sections_of(language.headings(lines), len(lines))
        is_partial = len(definitions) == MOST_HEADINGS
    elif language.is_outlined:
        from footnote.syntax.definitions import definitions_and_imports

        definitions, imports, is_partial = definitions_and_imports(text, lines, language)
    if len(chunks := cut(text, lines, definitions)) > MOST_CHUNKS:
        chunks = cut(text, lines, [])
    return Outline(tuple(definitions), tuple(chunks), tuple(imports), is_partial)
