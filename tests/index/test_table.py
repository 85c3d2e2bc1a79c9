"""The built-in table."""

import hashlib

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from footnote.base.tokenizer import BUILT_IN_FOLDER
from footnote.index.vectors import load_model, model_files, model_identity
from footnote.index.words import identifiers, split_identifier


def test_it_is_small_and_carries_its_licence():
    assert sum(file.stat().st_size for file in BUILT_IN_FOLDER.iterdir()) <= 5_000_000
    assert "MIT License" in (BUILT_IN_FOLDER / "LICENSE").read_text(encoding="utf-8")


def test_its_identity_changes_with_it():
    """Or an index would mix the vectors of two tables."""
    content = b"".join(file.read_bytes() for file in model_files(None))
    assert model_identity(None) == f"built-in:{hashlib.sha256(content).hexdigest()[:8]}"


@given(st.text())
def test_every_word_has_known_tokens(text):
    model = load_model(None)
    for word in (word for name in identifiers(text) for word in split_identifier(name)):
        spellings = [model.spelling(token) for token in model.tokens(word)]
        assert spellings and "<unk>" not in spellings


def test_its_vectors_lie_where_those_of_published_repositories_do():
    """A team's database holds vectors that the first release made. These numbers are from it."""
    released = {
        "retry": [0.106, 0.055, -0.013, -0.079, -0.008, -0.003],
        "prorate": [0.055, 0.021, 0.003, -0.116, 0.091, 0.016],
        "очередь": [-0.126, 0.263, 0.037, 0.036, 0.021, -0.066],
    }
    model = load_model(None)
    for word, start in released.items():
        (vector,) = model.sums([model.tokens(word)])
        assert np.allclose((vector / np.linalg.norm(vector))[:6], start, atol=0.005)
