"""The outline of a notebook. Each cell is read by itself, so a broken one costs no other."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from footnote.languages import cell_language
from footnote.languages.cells import OUTPUT, Section, without_magics
from footnote.languages.model import Language
from footnote.syntax.outline import Chunk, Definition, Import, Outline


def joined(
    sections: Sequence[Section], lines: list[str], outline: Callable[[str, Language], Outline]
) -> Outline:
    definitions, chunks, imports = list[Definition](), list[Chunk](), list[Import]()
    is_partial = False
    for section in sections:
        text = "".join(f"{line}\n" for line in lines[section.start : section.end])
        if chunks and (section.kind == OUTPUT or not text.strip()):
            chunks[-1] = replace(chunks[-1], end=section.end)
            continue
        found = outline(
            without_magics(text) if section.is_code else text, cell_language(section, lines)
        )
        shift, first = section.start, len(definitions)
        definitions += [_shifted(each, shift, first) for each in found.definitions]
        imports += found.imports
        is_partial |= found.is_partial
        for start, end, owner in [(c.start, c.end, c.definition) for c in found.chunks] or [
            (1, 0, -1)
        ]:
            # The marker goes with the first chunk.
            start = start + shift if start > 1 else shift
            chunks.append(Chunk(start, end + shift, owner + first if owner >= 0 else -1))
    return Outline(tuple(definitions), tuple(chunks), tuple(dict.fromkeys(imports)), is_partial)


def _shifted(definition: Definition, lines: int, first: int) -> Definition:
    places = ("start", "line", "end", "doc_start", "doc_end")
    moved = {name: line + lines for name in places if (line := getattr(definition, name))}
    parent = definition.parent + first if definition.parent >= 0 else -1
    return replace(definition, parent=parent, **moved)
