from support.files import write
from support.notebooks import CELLS, CHURN, PLOT, code, notebook


def test_cell_text_is_sent_and_a_new_cell_costs_only_itself(root, voyage, embed):
    embed(write(root, {"churn.ipynb": CHURN})).close()
    before = voyage.sent()
    assert any("def churn_rate(rows):\n" in text for text in before)
    assert not any(PLOT[:40] in text or "cell_type" in text for text in before)
    embed(write(root, {"churn.ipynb": notebook(code("import audit"), *CELLS)}))
    assert voyage.sent()[len(before) :] == ["# %% [python]\nimport audit"]
