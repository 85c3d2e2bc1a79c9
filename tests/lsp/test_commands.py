import pytest

from support.claude import Cut, Failure, Pause, Reply, Text
from support.files import write
from support.lsp import RETRY, Editor, ServerError, at, position, uri

INVALID, FAILED, CANCELLED = -32602, -32803, -32800


def test_each_bad_argument_gets_a_clear_error_and_the_server_lives(editor, project, claude):
    file = project / "retry.py"
    write(project, {".env": "TOKEN=1\n"})
    backwards = {"start": position(5), "end": position(2)}
    negative = {"start": position(-1), "end": position(2)}
    cases = [
        ("nonsense", {}, INVALID, "no command footnote.nonsense"),
        ("ask", {}, INVALID, "missing required field `question`"),
        ("ask", {"question": 7}, INVALID, "Expected `str"),
        ("ask", {"question": "x", "paths": "src"}, INVALID, "$.paths"),
        ("ask", {"question": "x", "uri": uri(file), "range": negative}, INVALID, "start.line"),
        ("search", {"query": "x", "limit": 0}, INVALID, "$.limit"),
        ("related", {}, INVALID, "`uri`"),
        ("ask", {"question": " "}, FAILED, "empty"),
        ("search", {"query": ""}, FAILED, "empty"),
        ("ask", {"question": "x", "range": backwards}, FAILED, "needs the uri"),
        ("ask", {"question": "x", "uri": uri(file), "range": backwards}, FAILED, "ends before"),
        ("ask", {"question": "x", **at(file, 50, 60)}, FAILED, "lines are 1-11"),
        ("ask", {"question": "x", "uri": uri(project / "gone.py")}, FAILED, "gone.py"),
        ("ask", {"question": "x", "uri": uri(project / ".env")}, FAILED, "excluded by"),
        ("ask", {"question": "x", "conversation": "unknown"}, FAILED, "not stored"),
        ("show", {"id": "unknown"}, FAILED, "not stored"),
        ("open", {"uri": uri(file), "number": 1}, FAILED, "no reference 1"),
        ("consent", {"allow": True}, FAILED, "no Voyage key"),
    ]
    for name, argument, code, message in cases:
        with pytest.raises(ServerError) as raised:
            editor.command(name, **argument)
        assert (raised.value.code, message in str(raised.value)) == (code, True), raised.value
    assert not claude.requests
    assert editor.command("search", query="backoff")["passages"][0]["path"] == "backoff.py"


def test_commands_that_need_nothing_take_any_spelling_of_nothing(editor):
    for arguments in ({}, {"arguments": []}, {"arguments": [None]}, {"arguments": [[]]}):
        params = {"command": "footnote.status"} | arguments
        assert editor.request("workspace/executeCommand", params)["roots"]


def test_a_range_means_whole_lines_and_a_cursor_its_definition(editor, project):
    def anchor(start, end):
        place = {"uri": uri(project / "retry.py"), "range": {"start": start, "end": end}}
        found = editor.command("ask", explain=True, **place)["anchor"]
        return found["startLine"], found["endLine"]

    assert anchor(position(6, 4), position(8, 1)) == (7, 9)
    assert anchor(position(6), position(8)) == (7, 8)
    assert anchor(position(7, 3), position(7, 3)) == (6, 11)
    assert anchor(position(0), position(11)) == (1, 11)


def test_context_is_what_claude_is_sent(editor, project, claude):
    asked = {"question": "why sleep?", **at(project / "retry.py", 10)}
    passages = editor.command("context", **asked)["passages"]
    assert not claude.requests
    assert editor.command("ask", **asked)["passages"] == passages


def test_search_takes_a_limit_and_paths(editor):
    assert len(editor.command("search", query="attempt", limit=1)["passages"]) == 1
    passages = editor.command("search", query="teal backoff", paths=["docs"])["passages"]
    assert [passage["path"] for passage in passages] == ["docs/colours.md"]


def test_cancelling_hangs_up_on_claude_and_keeps_the_text(editor, claude):
    claude.script(Reply(Text(["So far. ", Pause(), "Never."])))
    asking = editor.start("ask", question="backoff?")
    event = editor.wait_for("footnote/answerEvent", lambda event: event["kind"] == "text")
    editor.cancel(asking)
    assert asking.exception(60).code == CANCELLED
    assert claude.hung_up.wait(60)
    (answer,) = editor.command("history", conversation=event["conversation"])["answers"]
    assert (answer["status"], answer["markdown"]) == ("cancelled", "So far.")


def test_cancelling_the_progress_bar_stops_the_answer(editor, claude):
    claude.script(Reply(pause := Pause()))
    params = {"command": "footnote.ask", "arguments": [{"question": "x"}], "workDoneToken": "t"}
    asking = editor.start_request("workspace/executeCommand", params)
    assert pause.reached.wait(60)
    editor.notify("window/workDoneProgress/cancel", {"token": "t"})
    assert asking.exception(60).code == CANCELLED
    bar = [p["value"] for p in editor.params_of("$/progress") if p["token"] == "t"]
    assert [step["kind"] for step in bar] == ["begin", "end"] and bar[0]["cancellable"]


def test_other_requests_are_answered_while_claude_streams(editor, project, claude):
    claude.script(Reply(pause := Pause(), "Done."))
    asking = editor.start("ask", question="backoff?")
    assert pause.reached.wait(60)
    assert editor.hover(project / "retry.py", 6) is None
    assert editor.command("ask", question="colours?")["status"] == "complete"
    pause.release.set()
    assert asking.result(60)["markdown"] == "Done."


def test_claude_failing_is_an_error_until_there_is_text(editor, claude):
    claude.script(Failure(401), Reply("Half", Cut("error")))
    with pytest.raises(ServerError, match=r"(?i)key") as raised:
        editor.command("ask", question="backoff?")
    assert raised.value.code == FAILED
    answer = editor.command("ask", question="backoff?")
    assert (answer["status"], answer["markdown"]) == ("partial", "Half") and answer["error"]


def test_history_lists_reopens_and_deletes(editor, project):
    first = editor.command("ask", question="Why retry?", **at(project / "retry.py", 7))
    conversation = first["conversation"]
    editor.command("ask", question="And then?", conversation=conversation)
    (listed,) = editor.command("history")["conversations"]
    assert (listed["id"], listed["title"], listed["answerCount"]) == (conversation, "Why retry?", 2)

    editor.open(project / "retry.py", "\n\n" + RETRY)
    (moved,) = editor.command("history", uri=uri(project / "retry.py"), line=8)["answers"]
    assert (moved["id"], moved["references"][0]["state"]) == (first["id"], "moved")

    editor.command("deleteConversation", conversation=conversation)
    assert editor.command("history") == {"conversations": []}
    assert editor.hover(project / "retry.py", 8) is None


def test_status_names_the_rule_for_a_file_and_reindex_catches_up(project):
    write(project, {".gitignore": "build/\n", "build/out.py": "x = 1\n"})
    with Editor(project) as editor:
        status = editor.command("status", wait=True, uri=uri(project / "build/out.py"))
        assert not status["file"]["indexed"] and "build/" in status["file"]["reason"]
        write(project, {"more.py": "y = 2\n"})
        assert editor.command("reindex")["files"] == status["files"] + 1
        answer = editor.command("ask", question="backoff")
        assert answer["model"] is None and answer["references"]


def test_a_path_is_completed_from_the_indexed_files(editor, project):
    names = ["Back/a.py", "lib/fallback.py", "lib/deep/backend.py", "node_modules/back.js"]
    write(project, dict.fromkeys(names, "x = 1\n"))
    editor.command("reindex")
    files = editor.command("files", query="BACK")["files"]
    assert [file["path"] for file in files] == ["backoff.py", *reversed(names[:3])]
    assert files[0]["uri"] == uri(project / "backoff.py")
    assert len(editor.command("files", limit=2)["files"]) == 2
