"""All that the index takes from one text. Nothing here depends on where the file lies."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple, get_args

import msgspec
import numpy as np
from numpy.typing import NDArray

from footnote.base.text import digest_bytes
from footnote.evidence.document import Document
from footnote.index import postings
from footnote.index.postings import DEFINED, NAME, SCOPE, pack
from footnote.index.trigrams import blocks_of
from footnote.index.words import COMPOUND, Lexicon, definition_term, use_term, word_term
from footnote.languages.model import Language
from footnote.syntax.outline import Chunk, Kind, Outline
from footnote.syntax.parse import outline as parse_outline

# Raise it when a text would give other terms, vectors or rows. A team's database goes by it too.
VERSION = 14

LONGEST_SYMBOL = 1000
KINDS = {kind: number for number, kind in enumerate(get_args(Kind), 1)}
_NAME_FIELDS = np.array([NAME, SCOPE, DEFINED])
_IF = word_term("if")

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
        # How often it says "if", and the percentage of it that is its definition's documentation.
        ("branches", "u1"),
        ("documentation", "u1"),
    ]
)


class Record(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Arrays as bytes, with one row for each chunk."""

    has_credentials: bool = False
    # Its first line names an interpreter, so it is code whatever it is called.
    is_script: bool = False
    outline: bytes = msgspec.msgpack.encode(Outline((), ()))
    chunks: bytes = b""
    chunk_keys: bytes = b""
    symbols: bytes = b""
    body_vectors: bytes = b""
    name_vectors: bytes = b""
    postings: bytes = b""
    # These two have a row for each block of lines.
    blocks: bytes = b""
    signatures: bytes = b""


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


class Draft(NamedTuple):
    """A text, parsed and cut. Many are finished at once, since each call of numpy has a price."""

    # With every field that needs no words.
    record: Record
    rows: Sequence[tuple[int, ...]] = ()
    texts: Sequence[bytes] = ()
    # Three for each chunk: its definition's name, its scope, and what else it defines.
    names: Sequence[str] = ()
    # For each definition: the term of its exact name, its chunk, and how that chunk holds it.
    definitions: Sequence[tuple[int, int, int]] = ()


def extract(document: Document, language: Language, lexicon: Lexicon) -> Record:
    return finish([draft(document, language)], lexicon)[0]


def draft(document: Document, language: Language) -> Draft:
    outline = parse_outline(document.text, language)
    blocks, signatures = blocks_of(data := document.text.encode())
    if not outline.chunks or document.text.isspace():
        return Draft(Record(blocks=blocks, signatures=signatures))
    symbols = [_symbol(outline, chunk).encode() for chunk in outline.chunks]
    rows = _chunk_rows(outline, data, symbols)
    texts = [data[row[2] : row[2] + row[3] - 1] for row in rows]

    starts = [chunk.start for chunk in outline.chunks]
    others: list[list[str]] = [[] for _ in starts]
    definitions = []
    for number, definition in enumerate(outline.definitions):
        chunk = bisect_right(starts, definition.line) - 1
        if not (is_own := outline.chunks[chunk].definition == number):
            others[chunk].append(definition.name)
        definitions.append((definition_term(definition.name), chunk, NAME if is_own else DEFINED))
    names = []
    for row, defined in zip(outline.chunks, map(" ".join, others), strict=True):
        own = outline.definitions[row.definition] if row.definition >= 0 else None
        names += [own.name, own.scope, defined] if own else ["", "", defined]
    record = Record(
        has_credentials=document.text != document.raw,
        is_script=document.text.startswith("#!"),
        outline=msgspec.msgpack.encode(outline),
        chunk_keys=b"".join(map(chunk_key, symbols, texts)),
        symbols=b"".join(symbols),
        blocks=blocks,
        signatures=signatures,
    )
    return Draft(record, rows, texts, names, definitions)


def finish(drafts: Sequence[Draft], lexicon: Lexicon) -> list[Record]:
    """Adds the terms and vectors. A record is the same whatever others are finished with it."""
    chunks = np.array([row for draft in drafts for row in draft.rows], CHUNK)
    count, sizes = len(chunks), [len(draft.rows) for draft in drafts]
    firsts = np.array([0, *accumulate(sizes)])
    body = lexicon.scan_rows([text for draft in drafts for text in draft.texts])
    names = lexicon.scan_rows([n.encode(errors="replace") for draft in drafts for n in draft.names])
    name_chunks, field = np.divmod(names.term_rows, len(_NAME_FIELDS))
    chunks["words"] = _count(body.term_rows, count, 65535)
    chunks["branches"] = _count(body.term_rows[body.terms == _IF], count, 255)
    chunks["name_words"] = _count(name_chunks[(field == 0) & (names.terms < COMPOUND)], count, 255)

    rows = body.token_rows, count + names.token_rows // len(_NAME_FIELDS)
    tokens = np.concatenate((body.tokens, names.tokens))
    vectors = lexicon.model.embed(np.concatenate(rows), tokens, 2 * count)
    # Name vectors are the ones that are scanned, so a chunk with no name is found by its text.
    unnamed = (chunks["definition"] < 0).nonzero()[0]
    vectors[count + unnamed] = vectors[unnamed]

    values = chain.from_iterable(chain.from_iterable(draft.definitions for draft in drafts))
    exact, defined, how = np.fromiter(values, np.intp).reshape(-1, 3).T
    defined = defined + firsts[:-1].repeat([len(draft.definitions) for draft in drafts])
    keys = (
        pack(body.terms, body.term_rows, 1),
        pack(names.terms, name_chunks, _NAME_FIELDS[field]),
        pack(exact, defined, how),
    )
    own_keys = postings.split(postings.combine(np.concatenate(keys)), firsts)
    return [
        msgspec.structs.replace(
            draft.record,
            chunks=chunks[first:end].tobytes(),
            body_vectors=vectors[first:end].tobytes(),
            name_vectors=vectors[count + first : count + end].tobytes(),
            postings=keys.tobytes(),
        )
        for draft, keys, (first, end) in zip(
            drafts, own_keys, pairwise(firsts.tolist()), strict=True
        )
    ]


def _count(owners: NDArray[np.integer], length: int, most: int) -> NDArray[np.intp]:
    return np.minimum(np.bincount(owners, minlength=length), most)


def _chunk_rows(outline: Outline, data: bytes, symbols: list[bytes]) -> list[tuple[int, ...]]:
    """As `CHUNK` has them, but for the counts of words."""
    ends = [0, *accumulate(map(len, data.split(b"\n")))]

    def span(start: int, end: int) -> tuple[int, int, int]:
        return start, end, ends[end] - ends[start - 1] + end - start + 1

    rows: list[tuple[int, ...]] = []
    for chunk, symbol in zip(outline.chunks, symbols, strict=True):
        own = unit = span(chunk.start, chunk.end)
        kind, terms, documentation = 0, (0, 0), 0
        if chunk.definition >= 0:
            definition = outline.definitions[chunk.definition]
            kind = KINDS[definition.kind]
            terms = use_term(definition.name), definition_term(definition.name)
            if definition.kind == "function":
                unit = span(definition.start, min(definition.end, outline.chunks[-1].end))
            first, last = max(definition.doc_start, chunk.start), min(definition.doc_end, chunk.end)
            if first <= last:
                documentation = 100 * span(first, last)[2] // own[2]
        offset = ends[chunk.start - 1] + chunk.start - 1
        place = chunk.start, chunk.end, offset, own[2], *unit
        rows.append((*place, chunk.definition, *terms, len(symbol), 0, 0, kind, 0, documentation))
    return rows
