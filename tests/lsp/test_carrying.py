"""Diagnostics, places and attachments, as an editor sends them."""

import pytest

from support.claude import Reply, Text
from support.lsp import Editor, at, position, uri

SPAN = {"start": position(7, 4), "end": position(7, 9)}
MARKED = {"range": SPAN, "message": "Object is not callable", "severity": 1, "source": "pyright"}


def actions(editor, file, **context):
    params = {"textDocument": {"uri": uri(file)}, "range": SPAN}
    context = {"diagnostics": [MARKED, MARKED]} | context
    return editor.request("textDocument/codeAction", params | {"context": context})


@pytest.mark.parametrize("context", [{}, {"only": ["quickfix"]}, {"triggerKind": 2}])
def test_a_diagnostic_brings_an_action_that_asks_about_it(editor, project, claude, context):
    found = actions(editor, project / "retry.py", **context)
    (action,) = (each for each in found if each["title"].startswith("Explain this error"))
    answer = editor.command("ask", **action["arguments"][0])
    assert "Object is not callable" in answer["question"]
    assert "retry.py:8:5: error: Object is not callable [pyright]" in claude.requests[0].text
    assert "def send_with_retry" in claude.requests[0].text


def test_the_action_is_a_quick_fix_where_the_editor_knows_kinds(project):
    kinds = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}
    capabilities = {"capabilities": {"textDocument": {"codeAction": kinds}}}
    with Editor(project, initialize=capabilities) as editor:
        (fix,) = actions(editor, project / "retry.py", only=["quickfix"])
        assert (fix["kind"], fix["command"]["command"]) == ("quickfix", "footnote.ask")
        assert actions(editor, project / "retry.py", only=["source.fixAll"]) == []


def test_places_and_attachments_are_sent_and_an_attachment_opens(editor, project, claude):
    claude.script(Reply(Text("It is full.", cite="disk full")))
    texts = [{"name": "out", "text": text} for text in ("fine", "one\r\ndisk full")]
    places = [at(project / "retry.py", 1, 2), {"uri": uri(project / "backoff.py")}]
    answer = editor.command("ask", question="why?", places=places, attachments=texts)
    assert [p["path"] for p in answer["passages"][:4]] == [
        "retry.py",
        "backoff.py",
        "out",
        "out (2)",
    ]
    (reference,) = answer["references"]
    assert (reference["origin"], reference["opens"]) == ("attachment", "text")
    opened = editor.command("text", uri=reference["uri"], id=answer["id"])
    assert opened == {"name": "out (2)", "text": "one\ndisk full\n"}


def test_a_search_takes_a_whole_log(editor):
    log = "tick\n" * 30_000 + "ERROR in delay_for: the attempt overflows\n" + "tock\n" * 9
    assert editor.command("search", query=log)["passages"][0]["symbol"] == "delay_for"
