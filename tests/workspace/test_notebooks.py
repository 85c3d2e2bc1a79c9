"""What becomes of a notebook's JSON, and what the tools make of its cells."""

import asyncio
import json
import random

import pytest

from footnote.base.text import Unreadable
from footnote.base.uris import to_uri
from footnote.engine import Place, Question
from footnote.evidence.cells import from_file
from footnote.evidence.document import Document
from footnote.workspace.files import text_of
from support.engine import context, open_engine
from support.files import write
from support.git import commit
from support.notebooks import CELLS, CHURN, PLOT, code, line_of, notebook, plot, printed, prose


def read(text, max_bytes=10**7):
    return Document("", "a.ipynb", text_of(text.encode(), "a.ipynb", max_bytes))


def tool(engine, name, /, **arguments):
    return asyncio.run(engine.run_tool(name, arguments))


def test_cells_are_code_and_prose_with_text_outputs_and_no_images():
    assert read(CHURN).text.endswith(
        "# %% [python]\ndraw(rows)\n# %% [output]\n[image left out]\n"
        "# %% [python]\nmonthly = churn_rate(rows)\nprint(monthly)\n"
        "# %% [output]\nattrition 0.042\n"
    )


def test_every_way_of_saving_gives_the_same_text():
    joined = [cell | {"source": "".join(cell["source"])} for cell in CELLS]
    old = [{"input" if k == "source" else k: v for k, v in cell.items()} for cell in CELLS]
    forms = [
        notebook(*CELLS, indent=None),
        notebook(*joined, indent=2),
        "\ufeff" + CHURN.replace("\n", "\r\n"),
        CHURN.replace('"execution_count": 1', '"execution_count": NaN'),
        json.dumps({"worksheets": [{"cells": old}], "nbformat": 3}),
    ]
    assert {read(form).text for form in forms} == {read(CHURN).text}


def test_images_do_not_count_toward_the_limit():
    assert read(CHURN, 10_000).text == read(CHURN).text


def test_outputs_are_short_and_keep_their_error():
    error = {"output_type": "error", "ename": "KeyError", "evalue": "'age'", "traceback": ["x"]}
    log = "\x1b[32m10%\r100%\x1b[0m\n" + "".join(f"epoch {n}\n" for n in range(99))
    lines = read(notebook(code("fit()", printed(log), error))).lines
    assert lines[3:5] == ["100%", "epoch 0"]
    assert lines[-2:] == ["[80 lines of output left out]", "KeyError: 'age'"]


@pytest.mark.parametrize(
    "cell",
    [
        code("show()", printed("DB_PASSWORD=Otter-91x\n")),
        code("connect()", printed("pg://app:Otter-91x@db/main\n")),
        code("os.environ['DB_PASSWORD']", printed("'Otter-91x'")),
        code("print(api_key)", printed("Otter-91x\n")),
        code("%env DB_PASSWORD=Otter-91x"),
        code("!mysql --password=Otter-91x"),
        code("%%bash\nexport DB_PASSWORD=Otter-91x"),
        code("%%writefile app.yaml\npassword: Otter-91x"),
        code("password = 'Otter-91x'"),
        prose("Use `password: Otter-91x`."),
    ],
)
def test_sources_and_outputs_pass_the_gate(cell):
    document = read(notebook(prose('It\'s odd """'), cell))
    assert "Otter" not in document.text
    assert "[masked]" in document.text
    assert document.text.count("\n") == document.raw.count("\n")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (CHURN[:200], "JSON is not valid at line"),
        (CHURN.replace("  {", "<<<<<<< HEAD\n  {", 1), "merge conflict at line 3"),
        (f"<<<<<<< HEAD\n{CHURN}", "merge conflict at line 1"),
        ('{"cells": 3}', "not a Jupyter notebook"),
        ('{"cells": ' + "[" * 100_000, "not a Jupyter notebook"),
    ],
    ids=["cut", "conflict", "first line", "other", "deep"],
)
def test_a_broken_notebook_says_why(text, reason):
    with pytest.raises(Unreadable, match=reason):
        read(text)


def test_each_line_of_source_is_found_in_its_cell_and_in_the_file():
    rng = random.Random(3)
    words = ["x = 1", "", '"source": []', "# %% [output]", "é", "x = 1"]
    for _ in range(50):
        sources = [
            "".join(f"{w}\n" for w in rng.choices(words, k=rng.randrange(4))) for _ in "abcde"
        ]
        text = notebook(*(code(s, *[printed(s)] * rng.randrange(2)) for s in sources))
        document, rows = read(text), text.split("\n")
        for section in (each for each in document.sections if not each.is_output):
            for line in range(section.start + 1, section.end + 1):
                passage = document.passage(line, line)
                (first, last), cell = passage.opened_lines, passage.cell
                in_cell = sources[cell.number - 1].split("\n")[cell.start_line - 1]
                assert json.loads(rows[first - 1].rstrip(",")) == f"{in_cell}\n"
                assert passage.text.rstrip(" ") == in_cell
                assert from_file(document.sections, first, last) == (line, line)


def test_definitions_and_callers_cross_cells_and_files(root):
    using = notebook(code("def broken(:"), code("!pip list\nfrom lib import levy"), code("levy(2)"))
    other = notebook(code("halve <- function(x) {\n  x / 2\n}"), language="R")
    files = {"churn.ipynb": CHURN, "use.ipynb": using, "r.ipynb": other}
    write(root, files | {"lib.py": "def levy(price):\n    return price / 5\n"})
    with open_engine(root) as engine:
        (found,) = tool(engine, "definition", name="churn_rate").passages
        assert found.text == "def churn_rate(rows):\n    return rows.left / rows.all"
        assert "(cell 2; churn_rate" in found.title
        assert tool(engine, "definition", name="halve").passages[0].symbol == "halve"
        assert not tool(engine, "grep", pattern=f"cell_type|{PLOT[:12]}").passages

        line = line_of(CHURN, "def churn_rate")
        near = context(engine, "", Place(to_uri(root / "churn.ipynb"), line, line, True))
        assert any("monthly = " in p.text and "calls churn_rate" in p.reason for p in near)
        near = context(engine, "", Place(to_uri(root / "lib.py"), 1, 2))
        assert any(p.path == "use.ipynb" and "calls levy" in p.reason for p in near)


def test_a_question_names_a_cell_or_the_lines_of_a_label(root):
    text = notebook(*(code(f"step{n} = {n}\n" * 40) for n in range(1, 201)))
    write(root, {"long.ipynb": text})
    with open_engine(root) as engine:
        for question in "cell 150 of long.ipynb", f"long.ipynb:{line_of(text, 'step150')}":
            assert "step150 = " in context(engine, f"What does {question} do?")[0].text


def test_git_compares_and_traces_cells(root):
    first = commit(root, "Measure churn", {"churn.ipynb": CHURN})
    cells = [*CELLS[:2], code("draw(rows)", plot(PLOT[::-1])), code("yearly = churn_rate(rows)")]
    later = notebook(*cells)
    second = commit(root, "Go by year", {"churn.ipynb": later})
    with open_engine(root) as engine:
        shown = tool(engine, "diff", revision=second)
        changes = asyncio.run(engine.context(Question("Review my changes.", diff=first)))
        for found in shown, changes:
            text = "\n".join(passage.text for passage in found.passages)
            assert "yearly = " in text
            assert "monthly = " in text
            assert '"source"' not in text
            assert "base64" not in text
        for part, wrote in ("def churn_rate", first), ("yearly", second):
            line = line_of(later, part)
            (message,) = engine.lineage(Place(to_uri(root / "churn.ipynb"), line, line)).passages
            assert message.origin.commit == wrote
