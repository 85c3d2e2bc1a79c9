"""Notebooks in an editor: with a notebook view, and with none."""

import pytest

from support.claude import Reply, Text
from support.files import write
from support.lsp import CAPABILITIES, Editor, at, position, uri
from support.notebooks import CELLS, CHURN, PLOT, code, line_of, notebook

RETURN = line_of(CHURN, "return rows.left")


@pytest.fixture
def project(root):
    return write(root, {"churn.ipynb": CHURN})


@pytest.fixture
def file(project):
    return project / "churn.ipynb"


def cell_uri(name):
    return f"vscode-notebook-cell:/churn.ipynb#{name}"


def item(name, text):
    return {"uri": cell_uri(name), "languageId": "python", "version": 1, "text": text}


def open_cells(editor, file):
    kinds = [1 if cell["cell_type"] == "markdown" else 2 for cell in CELLS]
    cells = [{"kind": kind, "document": cell_uri(n)} for n, kind in enumerate(kinds, 1)]
    whole = {"uri": uri(file), "notebookType": "jupyter-notebook", "version": 1, "cells": cells}
    texts = [item(n, "".join(cell["source"])) for n, cell in enumerate(CELLS, 1)]
    editor.notify(
        "notebookDocument/didOpen", {"notebookDocument": whole, "cellTextDocuments": texts}
    )


def change(editor, file, **cells):
    params = {"notebookDocument": {"uri": uri(file), "version": 2}, "change": {"cells": cells}}
    editor.notify("notebookDocument/didChange", params)


def insert_first(editor, file, text):
    array = {"start": 0, "deleteCount": 0, "cells": [{"kind": 2, "document": cell_uri("new")}]}
    change(editor, file, structure={"array": array, "didOpen": [item("new", text)]})


def place(lines):
    return [lines["cell"][key] for key in ("number", "startLine", "endLine")]


def test_synchronisation_is_offered(project):
    capabilities = CAPABILITIES | {"notebookDocument": {"synchronization": {}}}
    with Editor(project, initialize={"capabilities": capabilities}) as editor:
        assert editor.initialized["capabilities"]["notebookDocumentSync"]["save"]


def test_a_reference_names_its_cell_and_the_lines_of_the_file(editor, file, claude):
    claude.script(Reply(Text("Leavers.", cite="def churn_rate"), Text("Low.", cite="attrition")))
    answer = editor.command("ask", question="What is the churn rate?", uri=uri(file), show=True)
    source, output = answer["references"]
    assert source["label"] == f"churn.ipynb:{RETURN - 1}-{RETURN} (cell 2)"
    assert (source["startLine"], source["endLine"]) == (RETURN - 1, RETURN)
    assert (place(source), source["text"]) == ([2, 4, 5], "".join(CELLS[1]["source"][3:]))
    assert output["label"] == f"churn.ipynb:{line_of(CHURN, 'attrition')} (output of cell 4)"
    sent = claude.requests[0].text
    assert "print(monthly)" in sent
    assert PLOT[:40] not in sent
    assert "cell_type" not in sent

    page = editor.wait_for("window/showDocument")["uri"]
    editor.command("open", uri=page, number=1)
    shown = editor.wait_for("window/showDocument", lambda params: params["uri"] == uri(file))
    assert shown["selection"]["start"]["line"] == RETURN - 2


def test_a_reference_follows_its_cell_and_a_follow_up_sees_the_edit(editor, file, claude):
    claude.script(Reply(Text("Leavers.", cite="def churn_rate")), Reply(Text("Still.")))
    answer = editor.command("ask", question="What is churn_rate?")
    file.write_text(later := notebook(code("import audit"), *CELLS))
    (moved,) = editor.command("show", id=answer["id"])["references"]
    assert (moved["state"], place(moved)) == ("moved", [3, 4, 5])
    assert moved["endLine"] == line_of(later, "return rows.left")
    found = editor.command("locate", uri=uri(file), startLine=RETURN - 1, text=moved["text"])
    assert found["label"] == moved["label"]
    editor.command("ask", question="And now?", conversation=answer["conversation"])
    assert "import audit" in claude.requests[1].text


def test_a_range_of_the_json_means_the_source_that_it_holds(editor, file):
    editor.open(file, CHURN.replace("rows.all", "rows.everyone"))
    answer = editor.command("ask", question="Why?", **at(file, RETURN, RETURN))
    assert "return rows.left / rows.everyone" in answer["passages"][0]["text"]
    assert (answer["anchor"]["startLine"], place(answer["anchor"])) == (RETURN, [2, 5, 5])
    assert editor.hover(file, RETURN)
    assert editor.command("history")["conversations"][0]["about"] == "churn.ipynb"
    editor.change(file, CHURN[:-30])
    assert editor.command("search", query="churn_rate")["passages"]


def test_a_notebook_that_is_shown_as_a_script_is_taken_as_it_is(editor, file):
    editor.open(file, "# %%\nzebra = 1\n")
    (found,) = editor.command("search", query="zebra")["passages"]
    assert (found["label"], found["cell"]) == ("churn.ipynb:1-2", None)


def test_unsaved_cells_are_searched_asked_about_and_hovered(editor, file, claude):
    open_cells(editor, file)
    insert_first(editor, file, "import audit\n\ndef tenure(row):\n    return row.months")
    span = {"start": position(3, 15), "end": position(3, 21)}
    edit = {"document": {"uri": cell_uri("new"), "version": 2}}
    change(editor, file, textContent=[edit | {"changes": [{"range": span, "text": "years"}]}])

    found = editor.command("search", query="tenure")["passages"][0]
    assert "row.years" in found["text"]
    assert found["label"] == "churn.ipynb (cell 1)"
    saved = editor.command("search", query="attrition")["passages"][0]
    assert "0.042" in saved["text"]
    assert saved["cell"]["number"] == 5

    claude.script(Reply(Text("Years.", cite="def tenure")))
    cursor = {"start": position(3), "end": position(3)}
    answer = editor.command("ask", question="Why?", uri=cell_uri("new"), range=cursor)
    assert (answer["anchor"]["uri"], place(answer["anchor"])) == (uri(file), [1, 3, 4])
    assert "Years." in editor.hover(cell_uri("new"), 3)
    assert editor.hover(cell_uri(2), 3) is None
    whole = editor.command("context", question="Why?", uri=cell_uri(4))["passages"]
    assert any("attrition" in passage["text"] for passage in whole)

    closed = {"notebookDocument": {"uri": uri(file)}, "cellTextDocuments": []}
    editor.notify("notebookDocument/didClose", closed)
    assert "tenure" not in str(editor.command("search", query="tenure"))


def test_an_excluded_notebooks_cells_are_not_sent(editor, project, file):
    write(project, {".footnoteignore": "*.ipynb\n"})
    open_cells(editor, file)
    with pytest.raises(Exception, match="is excluded"):
        editor.command("context", question="Why?", uri=cell_uri(2))
