"""Text to search terms: identifiers are split into words, which are stemmed and hashed."""

import re
import struct
import threading
import unicodedata
import zlib
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import Stemmer
from numpy.typing import NDArray

from footnote.index.vectors import LocalModel, load_model

LONGEST_IDENTIFIER = 100
CACHED_IDENTIFIERS = 200_000

# A scan gives one stream of 32-bit items, whose top two bits say what each is.
NEXT_ROW, TOKEN, WORD, COMPOUND = (kind << 30 for kind in range(4))
_VALUE = TOKEN - 1

_WORD_BYTES = b"_" + bytes(b for b in range(256) if b > 127 or chr(b).isalnum())
_TO_SPACES = bytes(b if b in _WORD_BYTES else 32 for b in range(256))
_ASCII_NAME = re.compile(r"\w+", re.ASCII)
_ASCII_WORD = re.compile(r"0[xX][^\W_]+|[A-Z]{2,}s(?![a-z])|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: words are not (only) parted by spaces.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# These two are slow to compile, and most commands never need them.
_ANY_RUN = rf"([{_UNSPACED}]+)|((?:[^\W{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])+)"
# One character of Han or Hangul can be a word.
_CHARACTER = "[\u3400-\u9fff\uac00-\ud7af]"
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_STEMMER = Stemmer.Stemmer("english", 0)
_STEMMER_LOCK = threading.Lock()
# As a number, it is found several times faster than as bytes.
_UNDERSCORE = ord("_")
_item = struct.Struct("I").pack


def split_identifier(identifier: str) -> list[str]:
    """Its words in lower case, without accents: `parseHTTPHeader` is parse, http, header."""
    if identifier.isascii():
        words = _ASCII_WORD.findall(identifier) if len(identifier) <= LONGEST_IDENTIFIER else []
        return " ".join(words).lower().split()
    plain = unicodedata.normalize(
        "NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", identifier))
    )
    words = []
    for unspaced, spaced in re.findall(_ANY_RUN, plain):
        if unspaced:
            words += [unspaced[at : at + 2] for at in range(max(1, len(unspaced) - 1))]
        elif spaced.isascii():
            words += split_identifier(spaced)
        else:
            words += spaced.casefold().replace("_", " ").split()
    return words


def identifiers(text: str) -> list[str]:
    return _spaced(text.encode(errors="replace")).decode().split()


def characters(word: str) -> list[str]:
    """Those of a pair that may be words by themselves."""
    return re.findall(_CHARACTER, word) if len(word) > 1 else []


def _spaced(text: bytes) -> bytes:
    """With a space for all that is no part of a word. One letter is no word, but `C++` is."""
    return text.replace(b"C++", b"C cpp ").replace(b"C#", b"C csharp ").translate(_TO_SPACES)


def stem(word: str) -> str:
    if word[:1].isdigit() and word.isascii():
        return word
    if not word.isascii():
        return word[:5]  # A prefix is a fair stem in most inflected languages.
    with _STEMMER_LOCK:
        stemmed: str = _STEMMER.stemWord(word)
    # Code names a thing for what it does, so `parser` must meet "parses", and `formatter` "format".
    if len(stemmed) > 5 and stemmed.endswith(("er", "or")):
        stemmed = stemmed[:-2]
    if len(stemmed) > 3 and stemmed[-1] == "e":
        stemmed = stemmed[:-1]
    return stemmed[:-1] if len(stemmed) > 4 and stemmed[-1] == stemmed[-2] else stemmed


def _term(kind: int, text: bytes) -> int:
    return kind | zlib.crc32(text) & _VALUE


def word_term(word: str) -> int:
    return _term(WORD, stem(word).encode())


def compound_term(words: list[str]) -> int:
    """The same for `read_file`, `readFile` and `ReadFile`."""
    return _term(COMPOUND, "".join(words).encode())


def use_term(name: str) -> int:
    """The term that every use of this identifier leaves, or 0 if it leaves none."""
    if "_" in name.strip("_") and name.isidentifier() and len(name) <= LONGEST_IDENTIFIER:
        return compound_term([name.replace("_", "").lower()]) if name.isascii() else 0
    words = split_identifier(name)
    if not name.isascii() or not words:
        return 0
    if len(words) > 1 and name.isidentifier():
        return compound_term(words)
    return word_term(longest) if len(longest := max(words, key=len)) > 1 else 0


def definition_term(name: str) -> int:
    """Marks where exactly this name is defined."""
    return _term(COMPOUND, b"=" + name.encode(errors="replace"))


class Scanned(NamedTuple):
    """The terms and model tokens of some texts in order, each with the number of its text."""

    terms: NDArray[np.uint32]
    term_rows: NDArray[np.int32]
    tokens: NDArray[np.uint32]
    token_rows: NDArray[np.int32]


class Lexicon(dict[bytes, bytes]):
    """Each identifier's items, worked out once. As a plain dictionary, a hit runs no Python."""

    def __init__(self, model: LocalModel) -> None:
        self.model = model
        self._word = lru_cache(CACHED_IDENTIFIERS)(self._items_of_word)

    def scan(self, text: str) -> Scanned:
        """Each line is a row."""
        return self.scan_rows(text.encode(errors="replace").split(b"\n"))

    def scan_rows(self, texts: list[bytes]) -> Scanned:
        if len(self) > CACHED_IDENTIFIERS:
            self.clear()
        data = b" \1 ".join(map(_spaced, texts))
        items = np.frombuffer(b"".join(map(self.__getitem__, data.split())), np.uint32)
        rows = (items == NEXT_ROW).cumsum(dtype=np.int32)
        terms, tokens = (items >= WORD).nonzero()[0], (items >> 30 == 1).nonzero()[0]
        return Scanned(items[terms], rows[terms], items[tokens] & _VALUE, rows[tokens])

    def __missing__(self, identifier: bytes) -> bytes:
        if not identifier.isascii():
            text = identifier.decode()
            items = b"".join(map(self._word, split_identifier(text)))
            items += b"".join([_item(word_term(single)) for single in characters(text)])
            # A name may stand between curly quotes, or among Chinese words, with no space.
            names = [split_identifier(name) for name in _ASCII_NAME.findall(text)]
            items += b"".join([_item(compound_term(name)) for name in names if len(name) > 1])
        elif len(identifier) > LONGEST_IDENTIFIER:
            return b""
        elif _UNDERSCORE in identifier:
            # Most new identifiers are made of parts that have been seen before.
            parts = identifier.strip(b"_").split(b"_")
            items = b"".join(map(self.__getitem__, parts))
            if len(parts) > 1:
                items += _item(_term(COMPOUND, b"".join(parts).lower()))
        elif identifier == b"\1":
            items = _item(NEXT_ROW)
        elif len(identifier) > 2 and (identifier.isdigit() or identifier.startswith(b"0x")):
            # Numbers are many, and have no stem and no vector.
            items = _item(_term(WORD, identifier.lower()))
        else:
            words = split_identifier(identifier.decode())
            items = b"".join(map(self._word, words))
            if len(words) > 1:
                items += _item(compound_term(words))
        self[identifier] = items
        return items

    def _items_of_word(self, word: str) -> bytes:
        if len(word) == 1 and word.isascii():
            return b""
        tokens = () if word[0].isdigit() else self.model.tokens(word)
        return _item(word_term(word)) + b"".join([_item(TOKEN | token) for token in tokens])


@lru_cache(maxsize=1)
def _load_lexicon(model: str | None) -> Lexicon:
    return Lexicon(load_model(model))


_LOADING = threading.Lock()


def load_lexicon(model: str | None) -> Lexicon:
    with _LOADING:
        return _load_lexicon(model)
