"""What the database indexes: the local index's hashed words and its built-in model's vectors."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from footnote.index.postings import DEFINED, NAME
from footnote.index.record import VERSION, Record
from footnote.index.vectors import load_model
from footnote.index.words import Lexicon

# Under another of these, the same word may be another term. Raise the first number when this
# module changes what it stores.
TERMS_VERSION = f"1.{VERSION}"

_NUMBERS = [str(number) for number in (*range(255), *range(-255, 0))]


@cache
def team_lexicon() -> Lexicon:
    """Always the built-in model, whatever `localModel` is: a whole team must agree on it."""
    return Lexicon(load_model(None))


def in_text(term: int) -> str:
    return f"{term:x}"


def in_name(term: int) -> str:
    """A word in a name is a term of its own, and a much rarer one."""
    return f"n{term:x}"


def chunk_terms(record: Record, path: str, count: int) -> list[set[str]]:
    """Every chunk holds the words of its path. The first is also named by the file's name."""
    scan = team_lexicon().scan
    of_path = set(map(in_text, scan(path).terms.tolist()))
    terms = [set(of_path) for _ in range(count)]
    terms[0].update(map(in_name, scan(path.rpartition("/")[2]).terms.tolist()))
    for key in np.frombuffer(record.postings, np.uint64).tolist():
        term, chunk = key >> 32, terms[key >> 8 & 0xFFFFFF]
        chunk.add(in_text(term))
        if key & (NAME | DEFINED):
            chunk.add(in_name(term))
    return terms


def chunk_vectors(record: Record, count: int) -> list[str | None]:
    """One vector stands for both the body and the names, so that one index serves."""
    body, names = (np.frombuffer(v, np.int8) for v in (record.body_vectors, record.name_vectors))
    return [as_halfvec(row) for row in (body.astype(np.int16) + names).reshape(count, -1)]


def as_halfvec(vector: NDArray[np.integer]) -> str | None:
    """None for a zero vector, which has no direction to search by."""
    return f"[{','.join([_NUMBERS[n] for n in vector.tolist()])}]" if vector.any() else None
