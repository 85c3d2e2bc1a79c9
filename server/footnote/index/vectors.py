"""The local model: a static table with one vector for each token, and no network."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from footnote.base.errors import FootnoteError
from footnote.base.tokenizer import BUILT_IN_FOLDER, TOKENIZER_FILE, load_tokenizer

# Sums of whole numbers are exact in float32, so a vector never depends on the order of its sum.
TABLE_RANGE = 2047
ROWS_PER_PRODUCT = 32


class LocalModel:
    def __init__(self, tokenizer: Path, weights: Path) -> None:
        from safetensors.numpy import load_file

        tensors = load_file(weights)
        if "embeddings" not in tensors:
            raise FootnoteError(f"{weights.parent} is not a Model2Vec model: it lacks the table.")
        table = tensors["embeddings"].astype(np.float32)
        # A Model2Vec model may share rows between tokens, and weigh each token apart.
        if "mapping" in tensors:
            table = table[tensors["mapping"]]
        if "weights" in tensors:
            table *= tensors["weights"][:, None]
        table *= TABLE_RANGE / max(table.max(), -table.min())
        self._table = np.rint(table, out=table).astype(np.int16)
        self.dimension: int = table.shape[1]
        self._tokenizer = load_tokenizer(tokenizer)

    def tokens(self, word: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(word, add_special_tokens=False).ids
        return ids

    def spelling(self, token: int) -> str:
        return str(self._tokenizer.id_to_token(token)).lstrip("▁Ġ#")

    def sums(self, words: Sequence[Sequence[int]]) -> NDArray[np.float32]:
        """The vector of each word, from its tokens."""
        tokens = np.array([token for word in words for token in word], np.intp)
        owners = [number for number, word in enumerate(words) for _ in word]
        return np.eye(len(words), dtype=np.float32).take(owners, axis=1) @ self._rows(tokens)

    def _rows(self, tokens: NDArray[np.intp]) -> NDArray[np.float32]:
        return self._table.take(tokens, axis=0).astype(np.float32)

    def embed(
        self, rows: NDArray[np.integer], tokens: NDArray[np.integer], count: int
    ) -> NDArray[np.int8]:
        """One vector for each of `count` rows, from its tokens. `rows` is ascending."""
        sums = np.zeros((count, self.dimension), np.float32)
        slots = np.empty(len(self._table), np.intp)
        edges = np.searchsorted(rows, range(0, count + ROWS_PER_PRODUCT, ROWS_PER_PRODUCT)).tolist()
        for block, first in enumerate(range(0, count, ROWS_PER_PRODUCT)):
            within = slice(edges[block], edges[block + 1])
            out, used = sums[first : first + ROWS_PER_PRODUCT], tokens[within].astype(np.intp)
            # Number the distinct tokens without sorting: the last of each kind stands for it.
            order = np.arange(len(used))
            slots[used] = order
            distinct = used[slots[used] == order]
            slots[distinct] = order[: len(distinct)]
            cells = (rows[within] - first) * len(distinct) + slots[used]
            counts = np.bincount(cells, minlength=len(out) * len(distinct))
            weights = _WEIGHT_OF_COUNT.take(counts, mode="clip").reshape(len(out), len(distinct))
            np.matmul(weights, self._rows(distinct), out=out)
        return quantise(sums)


# A repeated token counts for less each time.
_WEIGHT_OF_COUNT = np.rint(2 * np.sqrt(np.arange(17))).astype(np.float32)

# Unit vectors are stored at this length, so that their largest components just fit in int8.
SCALE = 300


def quantise(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    scaled = np.rint(vectors * (SCALE / np.maximum(lengths, 1e-9)).astype(np.float32))
    return np.asarray(np.minimum(np.maximum(scaled, -127), 127), np.int8)


def cosines(stored: NDArray[np.int8], vector: NDArray[np.int8]) -> NDArray[np.float32]:
    return stored.astype(np.float32) @ vector.astype(np.float32) * np.float32(SCALE**-2)


def signs(vectors: NDArray[np.int8]) -> NDArray[np.uint64]:
    """One bit for each component. The share of bits that differ estimates the angle."""
    bits = np.zeros((len(vectors), -(-vectors.shape[1] // 64) * 64), bool)
    bits[:, : vectors.shape[1]] = vectors > 0
    return np.packbits(bits, axis=1).view(np.uint64)


def differing_bits(columns: NDArray[np.uint64], vector: NDArray[np.uint64]) -> NDArray[np.integer]:
    """`columns` is the transpose of what `signs` gives."""
    counts = np.zeros(columns.shape[1], np.min_scalar_type(64 * len(columns)))
    for column, word in zip(columns, vector, strict=True):
        counts += np.bitwise_count(column ^ word)
    return counts


@lru_cache(maxsize=1)
def load_model(name: str | None) -> LocalModel:
    """The built-in model, or the Model2Vec model in this folder or of this name on the hub."""
    try:
        return LocalModel(*model_files(name))
    except FootnoteError:
        raise
    except Exception as error:  # tokenizers raises plain exceptions.
        raise FootnoteError(
            f"Cannot load the local model {name or BUILT_IN_FOLDER}: {error}"
        ) from error


@lru_cache(maxsize=1)
def model_files(name: str | None) -> tuple[Path, Path]:
    files = TOKENIZER_FILE, "model.safetensors"
    folder = Path(name).expanduser() if name else BUILT_IN_FOLDER
    # A relative folder would let the workspace supply the model.
    if name and not folder.is_absolute():
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        try:
            for file in files:
                cached = try_to_load_from_cache(name, file)
                folder = Path(cached if isinstance(cached, str) else hf_hub_download(name, file))
                folder = folder.parent
        except Exception as error:
            raise FootnoteError(
                f"Cannot download the local model {name} ({type(error).__name__}). "
                "Set localModel to a name on the hub, or to the absolute path of a folder."
            ) from error
    if missing := [file for file in files if not (folder / file).is_file()]:
        raise FootnoteError(f"{folder} is not a Model2Vec model: it has no {missing[0]}.")
    return folder / files[0], folder / files[1]


def model_identity(name: str | None) -> str:
    """Changes whenever the model does, so that vectors of two models never mix."""
    if name is None:
        return "built-in:ee864267"
    weights = model_files(name)[1].stat()
    return f"{name}:{weights.st_size}:{weights.st_mtime_ns}"
