"""What Footnote knows about Voyage's models, and the compact form in which it keeps vectors."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# An estimate for source code. The exact count would need a tokenizer download.
CHARACTERS_PER_TOKEN = 3.5
# A longer text is cut to this many characters, which fit in every model's request.
LONGEST_TEXT = 24_000

_DIMENSIONS = {"voyage-code-2": 1536, "voyage-large-2": 1536, "voyage-3-lite": 512}
_USUAL_DIMENSION = 1024
_DOLLARS_PER_MILLION_TOKENS = {"voyage-code-4": 0.12, "voyage-code-3": 0.18, "voyage-code-2": 0.12}


@dataclass(frozen=True)
class Model:
    name: str

    @property
    def dimension(self) -> int:
        return _DIMENSIONS.get(self.name, _USUAL_DIMENSION)

    @property
    def space(self) -> str:
        """Stored with every vector. Only vectors of one space are ever compared."""
        return f"{self.name}/{self.dimension}"

    def dollars(self, tokens: int) -> float:
        """A model with no known price is taken to cost as much as the dearest that has one."""
        prices = _DOLLARS_PER_MILLION_TOKENS
        return tokens * prices.get(self.name, max(prices.values())) / 1_000_000

    def compact(self, vectors: Sequence[Sized]) -> list[bytes]:
        """One signed byte a dimension. Raises ValueError for what this model cannot have made."""
        for length in {len(vector) for vector in vectors} - {self.dimension}:
            raise ValueError(f"a vector of length {length}, where {self.name} has {self.dimension}")
        values = np.asarray(vectors, np.float64).reshape(len(vectors), self.dimension)
        largest = np.abs(values).max(axis=1, keepdims=True)
        if not ((largest > 0) & (largest < np.inf)).all():
            raise ValueError("a vector that is zero or not finite")
        return [row.tobytes() for row in np.rint(values / largest * 127).astype(np.int8)]


def expand(vector: bytes) -> NDArray[np.float64]:
    """The unit vector that `Model.compact` stored."""
    values = np.frombuffer(vector, np.int8).astype(np.float64)
    return values / np.linalg.norm(values)


def estimate_tokens(characters: NDArray[np.integer]) -> NDArray[np.int64]:
    tokens = np.ceil(np.minimum(characters, LONGEST_TEXT) / CHARACTERS_PER_TOKEN)
    return np.asarray(tokens, np.int64)
