"""Voyage's part in the ranking."""

import asyncio

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnote.search.fusion import fuse, nearest
from support.files import write
from support.voyage import modules

candidates = st.lists(
    st.tuples(st.floats(-20, 20), st.floats(-1, 1) | st.just(np.nan)), max_size=30
)


def paths(engine, query):
    return [passage.path for passage in asyncio.run(engine.search(query)).passages]


@given(candidates)
def test_fusion_favours_neither_the_embedded_candidates_nor_the_rest(pairs):
    scores, similarities = np.array(pairs, np.float32).reshape(-1, 2).T
    fused, missing = fuse(scores, similarities), np.isnan(similarities)
    assert fused[missing].tolist() == scores[missing].tolist()
    assert sorted(fused[~missing]) == sorted(scores[~missing])


@given(candidates, st.integers(1, 4))
def test_in_a_search_embedded_files_only_change_places(pairs, chunks_a_file):
    scores, similarities = np.array(pairs).reshape(-1, 2).T
    files = np.arange(len(scores)) // chunks_a_file
    fused = fuse(scores, similarities, files)
    before, after = (np.array([s[files == f].max() for f in set(files)]) for s in (scores, fused))
    missing = np.array([np.isnan(similarities[files == f]).any() for f in set(files)], bool)
    assert after[missing] == pytest.approx(before[missing])
    assert sorted(after) == pytest.approx(sorted(before))


def test_voyage_adds_candidates_only_once_nearly_all_are_embedded():
    similarities, everything = np.linspace(0, 1, 100, dtype=np.float32), np.ones(100, bool)
    assert nearest(similarities, everything).tolist() == list(range(90, 100))
    similarities[:50] = np.nan
    assert nearest(similarities, everything) is None


def test_similarity_decides_between_near_equals():
    fused = fuse(np.array([5.0, 4.99, 0.0]), np.array([0.1, 0.9, 0.2]))
    assert np.argsort(-fused).tolist() == [1, 0, 2]


def test_a_repeated_query_is_embedded_once(root, voyage, embed):
    engine = embed(write(root, modules(3)))
    assert paths(engine, "step") == paths(engine, "step")
    assert voyage.sent("query") == ["step"]


def test_a_window_uses_the_vectors_that_another_has_bought(root, voyage, open_engine, embed):
    voyage.synonyms = {"xqzt": "zebra"}
    embed(write(root, modules(8)))
    write(root, modules(4, "more") | {"animals.py": "def feed():\n    return zebra\n"})
    window = open_engine(root)
    assert window.voyage.measure().done == 8
    embed(root)
    assert paths(window, "xqzt")[0] == "animals.py"


def test_the_reranker_orders_the_best_candidates(root, voyage, embed):
    write(root, modules(5))

    def favour_m3(reply):
        for item in reply.body["data"]:
            item["relevance_score"] = "src_step_3" in voyage.requests[-1].texts[item["index"]]
        return reply

    engine = embed(root, rerank_model="rerank-3")
    voyage.query_script += [lambda reply: reply, favour_m3]
    assert paths(engine, "src_step_1")[0] == "src/m3.py"


def test_unsaved_text_is_not_reranked(root, voyage, embed):
    engine = embed(write(root, modules(3)), rerank_model="rerank-3")
    engine.set_buffer((root / "src/m0.py").as_uri(), "def unsaved_step(value): ...\n")
    assert "src/m0.py" in paths(engine, "step value")
    assert len(voyage.sent("rerank")) == 2
    assert "unsaved" not in str(voyage.requests)
