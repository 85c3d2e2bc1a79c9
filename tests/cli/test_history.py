"""A conversation can always be reached, and deleting it erases it."""

import pytest

from support.claude import Reply, Text
from support.lsp import Editor
from support.programs import footnote, footnote_json


def files_with(word, home):
    return [path for path in home.rglob("*") if path.is_file() and word in path.read_bytes()]


def test_a_conversation_is_reached_from_any_folder(claude, project, tmp_path):
    claude.script(Reply(Text("It returns one.", cite="return 1")))
    id = footnote_json("ask", "Why one?", "jobs/retry.py:10", cwd=project)["conversation"]
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (answer,) = footnote_json("history", "show", id[:6], cwd=elsewhere)["answers"]
    assert [reference["state"] for reference in answer["references"]] == ["current"]

    renamed = project.rename(project.with_name("renamed"))
    assert "--all" in footnote("history", cwd=renamed).stdout
    assert f"{project}  Why one?" in footnote("history", "--all", cwd=renamed).stdout
    with Editor(renamed) as editor:
        assert editor.command("history")["conversations"] == []
        assert [each["id"] for each in editor.command("history", all=True)["conversations"]] == [id]
    assert "It returns one." in footnote("history", "show", id, cwd=renamed).stdout
    assert footnote_json("history", "delete", id, cwd=renamed) == {"deleted": id}
    assert footnote_json("history", "--all", cwd=renamed) == {"conversations": []}


@pytest.mark.parametrize("deleter", ["server", "command"])
def test_deleting_leaves_no_trace_while_a_server_runs(claude, project, home, deleter):
    with Editor(project) as editor:
        answer = editor.command("ask", question="Why quokkaword?")
        editor.command("ask", question="More quokkaword?", conversation=answer["conversation"])
        editor.command("show", id=answer["id"])
        kept = editor.command("ask", question="Who delivers?")
        assert len(files_with(b"quokkaword", home)) >= 2, "the history and a page"
        if deleter == "server":
            editor.command("deleteConversation", conversation=answer["conversation"])
        else:
            footnote_json("history", "delete", answer["conversation"], cwd=project)
        assert files_with(b"quokkaword", home) == []
        (listed,) = editor.command("history")["conversations"]
        assert listed["id"] == kept["conversation"]
