from hypothesis import given
from hypothesis import strategies as st

from footnote.retrieval.packing import Packer
from footnote.workspace.document import Document

DOCUMENTS = [
    Document(f"file:///{name}", name, "".join(f"{name} line {n} {'x' * n}\n" for n in range(1, 81)))
    for name in ("a.txt", "b.txt")
]
SPANS = st.tuples(st.sampled_from(DOCUMENTS), st.integers(1, 80), st.integers(0, 40), st.booleans())


@given(st.lists(SPANS, max_size=12), st.integers(0, 6000))
def test_passages_are_true_unrepeated_and_within_the_budget(spans, budget):
    packer = Packer(budget)
    for document, start, length, may_cut in spans:
        packer.add(document.passage(start, start + length), may_cut)
    sent = [(p.path, n) for p in packer.passages for n in range(p.start_line, p.end_line + 1)]
    assert len(sent) == len(set(sent))
    assert sum(len(passage.text) + 1 for passage in packer.passages) <= budget
    for passage in packer.passages:
        (document,) = (d for d in DOCUMENTS if d.path == passage.path)
        assert passage == document.passage(passage.start_line, passage.end_line)


def test_a_merged_passage_keeps_the_first_place_and_every_reason():
    packer, (first, second) = Packer(10_000), DOCUMENTS
    packer.add(first.passage(10, 12, reason="selected"))
    packer.add(second.passage(1, 2, reason="a test"))
    packer.add(first.passage(5, 11, reason="calls it"))
    assert [(p.path, p.start_line, p.end_line, p.reason) for p in packer.passages] == [
        ("a.txt", 5, 12, "selected; calls it"),
        ("b.txt", 1, 2, "a test"),
    ]
