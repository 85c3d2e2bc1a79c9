from hypothesis import given
from hypothesis import strategies as st

from footnote.evidence.budget import Budget
from footnote.evidence.document import Document

DOCUMENTS = [
    Document(f"file:///{name}", name, "".join(f"{name} line {n} {'x' * n}\n" for n in range(1, 81)))
    for name in ("a.txt", "b.txt")
]
SPANS = st.tuples(st.sampled_from(DOCUMENTS), st.integers(1, 80), st.integers(0, 40), st.booleans())


@given(st.lists(SPANS, max_size=12), st.integers(0, 6000))
def test_passages_are_true_unrepeated_and_within_the_budget(spans, budget):
    fitted = Budget(budget)
    for document, start, length, may_cut in spans:
        (fitted.add_opening if may_cut else fitted.add)(document.passage(start, start + length))
    passages = fitted.found().passages
    sent = [(p.path, n) for p in passages for n in range(p.start_line, p.end_line + 1)]
    assert len(sent) == len(set(sent))
    assert sum(len(passage.text) + 1 for passage in passages) <= budget
    for passage in passages:
        (document,) = (d for d in DOCUMENTS if d.path == passage.path)
        whole = document.passage(passage.start_line, passage.end_line)
        assert (passage.text, passage.line_hashes()) == (whole.text, whole.line_hashes())


def test_a_merged_passage_keeps_the_first_place_and_every_reason():
    budget, (first, second) = Budget(10_000), DOCUMENTS
    budget.add(first.passage(10, 12, reason="selected"))
    budget.add(second.passage(1, 2, reason="a test"))
    budget.add(first.passage(5, 11, reason="calls it"))
    assert [(p.path, p.start_line, p.end_line, p.reason) for p in budget.found().passages] == [
        ("a.txt", 5, 12, "selected; calls it"),
        ("b.txt", 1, 2, "a test"),
    ]
