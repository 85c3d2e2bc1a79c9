"""All that the index takes from one text. Nothing here depends on where the file lies."""

from itertools import accumulate
from typing import get_args

import msgspec
import numpy as np
from numpy.typing import NDArray

from footnote.index import postings
from footnote.index.postings import DEFINED, NAME, SCOPE, pack
from footnote.index.words import COMPOUND, Lexicon, definition_term, use_term
from footnote.syntax.outline import Chunk, Kind, Outline
from footnote.syntax.parse import outline as parse_outline
from footnote.text import digest_bytes
from footnote.workspace.document import Document

# Raise it when a text would give other terms, vectors or rows. A team's database goes by it too.
VERSION = 10

LONGEST_SYMBOL = 1000
KINDS = {kind: number for number, kind in enumerate(get_args(Kind), 1)}

# `excerpts` counts on the order of the first four.
CHUNK = np.dtype(
    [
        ("start", "i4"),
        ("end", "i4"),
        # In bytes of UTF-8.
        ("offset", "i4"),
        ("size", "i4"),
        # The whole function that the chunk is a part of, else the chunk itself.
        ("unit_start", "i4"),
        ("unit_end", "i4"),
        ("unit_size", "i4"),
        ("definition", "i4"),
        # The terms that mark the uses of its definition's name, and the definitions of that name.
        ("use_term", "u4"),
        ("definition_term", "u4"),
        ("symbol_size", "u2"),
        ("words", "u2"),
        ("name_words", "u1"),
        ("kind", "u1"),
    ]
)


class Record(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Arrays as bytes, with one row for each chunk."""

    has_credentials: bool = False
    outline: bytes = msgspec.msgpack.encode(Outline((), ()))
    chunks: bytes = b""
    chunk_keys: bytes = b""
    symbols: bytes = b""
    body_vectors: bytes = b""
    name_vectors: bytes = b""
    postings: bytes = b""


def embedding_text(lines: list[str], outline: Outline, chunk: Chunk) -> str:
    """What Voyage embeds. It holds no path, so that renaming a file is free."""
    text = "\n".join(lines[chunk.start - 1 : chunk.end])
    return _with_symbol(_symbol(outline, chunk).encode(), text.encode()).decode()


def chunk_key(symbol: bytes, text: bytes) -> bytes:
    """The digest of the chunk's `embedding_text`."""
    return digest_bytes(_with_symbol(symbol, text))


def _with_symbol(symbol: bytes, text: bytes) -> bytes:
    return b"%b\n%b" % (symbol, text) if symbol else text


def _symbol(outline: Outline, chunk: Chunk) -> str:
    definition = chunk.definition
    return outline.definitions[definition].symbol[-LONGEST_SYMBOL:] if definition >= 0 else ""


def extract(document: Document, language: str, lexicon: Lexicon) -> Record:
    outline = parse_outline(document.text, language)
    if not outline.chunks or document.text.isspace():
        return Record()
    data = document.text.encode()
    chunks = _chunk_table(outline, data)
    texts = [data[at : at + size - 1] for at, size in chunks[["offset", "size"]].tolist()]
    count = len(chunks)
    chunk_of_line = np.arange(count).repeat(chunks["end"] - chunks["start"] + 1)

    body = lexicon.scan_rows(texts)

    defined = chunk_of_line[[definition.line - 1 for definition in outline.definitions]]
    names = lexicon.scan(_names(outline, defined.tolist()))
    name_chunks, field = np.divmod(names.term_rows, len(_NAME_FIELDS))
    exact = np.array([definition_term(d.name) for d in outline.definitions], np.uint32)
    is_own = chunks["definition"][defined] == np.arange(len(defined))
    keys = (
        pack(body.terms, body.term_rows, 1),
        pack(names.terms, name_chunks, _NAME_FIELDS[field]),
        pack(exact, defined, np.where(is_own, NAME, DEFINED)),
    )

    chunks["definition_term"] = np.append(exact, 0)[chunks["definition"]]
    symbols = [_symbol(outline, chunk).encode() for chunk in outline.chunks]
    chunks["symbol_size"] = list(map(len, symbols))
    chunks["words"] = _count(body.term_rows, count, 65535)
    chunks["name_words"] = _count(name_chunks[(field == 0) & (names.terms < COMPOUND)], count, 255)
    rows = body.token_rows, count + names.token_rows // len(_NAME_FIELDS)
    tokens = np.concatenate((body.tokens, names.tokens))
    vectors = lexicon.model.embed(np.concatenate(rows), tokens, 2 * count)
    # Name vectors are the ones that are scanned, so a chunk with no name is found by its text.
    unnamed = (chunks["definition"] < 0).nonzero()[0]
    vectors[count + unnamed] = vectors[unnamed]
    return Record(
        has_credentials=document.text != document.raw,
        outline=msgspec.msgpack.encode(outline),
        chunks=chunks.tobytes(),
        chunk_keys=b"".join(map(chunk_key, symbols, texts)),
        symbols=b"".join(symbols),
        body_vectors=vectors[:count].tobytes(),
        name_vectors=vectors[count:].tobytes(),
        postings=postings.combine(np.concatenate(keys)).tobytes(),
    )


def _count(owners: NDArray[np.integer], length: int, most: int) -> NDArray[np.intp]:
    return np.minimum(np.bincount(owners, minlength=length), most)


def _chunk_table(outline: Outline, data: bytes) -> NDArray[np.void]:
    ends = [0, *accumulate(map(len, data.split(b"\n")))]

    def span(start: int, end: int) -> tuple[int, int, int]:
        return start, end, ends[end] - ends[start - 1] + end - start + 1

    rows = []
    for chunk in outline.chunks:
        own = unit = span(chunk.start, chunk.end)
        kind = used_as = 0
        if chunk.definition >= 0:
            definition = outline.definitions[chunk.definition]
            kind, used_as = KINDS[definition.kind], use_term(definition.name)
            if definition.kind == "function":
                unit = span(definition.start, min(definition.end, outline.chunks[-1].end))
        offset = ends[chunk.start - 1] + chunk.start - 1
        place = chunk.start, chunk.end, offset, own[2], *unit
        rows.append((*place, chunk.definition, used_as, 0, 0, 0, 0, kind))
    return np.array(rows, CHUNK)


_NAME_FIELDS = np.array([NAME, SCOPE, DEFINED])


def _names(outline: Outline, chunk_of_definition: list[int]) -> str:
    """Three lines for each chunk: its definition's name, its scope, and what else it defines."""
    others: list[list[str]] = [[] for _ in outline.chunks]
    for number, chunk_number in enumerate(chunk_of_definition):
        if outline.chunks[chunk_number].definition != number:
            others[chunk_number].append(outline.definitions[number].name)
    fields = []
    for chunk, names in zip(outline.chunks, others, strict=True):
        own = outline.definitions[chunk.definition] if chunk.definition >= 0 else None
        fields += [own.name, own.scope, " ".join(names)] if own else ["", "", " ".join(names)]
    return "\n".join([field.replace("\n", " ") for field in fields])
