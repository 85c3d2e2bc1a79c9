"""The life of the process, its streams, its settings and its folders."""

import json
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from support.claude import KEY, Pause, Reply, Text
from support.files import write
from support.lsp import TIMEOUT, UNSUPPORTED, Editor, ServerError, at, uri


def error_of(editor, method, params=None):
    return editor.start_request(method, params).exception(60).code


def wait_until(is_met):
    deadline = time.monotonic() + TIMEOUT
    while not is_met():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def imported(editor):
    return {line.rpartition("|")[2].strip() for line in editor.log.splitlines()}


def found(editor, query):
    editor.command("status", wait=True)
    return [passage["uri"] for passage in editor.command("search", query=query)["passages"]]


def test_every_request_gets_a_reply_at_every_stage():
    editor = Editor(initialize=False)
    assert error_of(editor, "textDocument/hover", {}) == -32002
    assert error_of(editor, "initialize", {"capabilities": 3}) == -32602
    editor.request("initialize", {"processId": None, "capabilities": {}})
    assert error_of(editor, "initialize", {"capabilities": {}}) == -32600
    assert error_of(editor, "textDocument/hover", {"position": "x"}) == -32602
    assert error_of(editor, "textDocument/rename", {}) == -32601
    assert error_of(editor, "$/unknown") == -32601
    for body in (b"{not json", b"[]", b"[" * 100_000, b'{"id": {}, "method": "shutdown"}'):
        editor.send_bytes(body)
    editor.notify("textDocument/didOpen", {"textDocument": None})
    editor.notify("$/cancelRequest", {"id": 999})
    assert editor.request("shutdown") is None
    codes = [message["error"]["code"] for message in editor.received if "error" in message]
    assert codes == [-32700, -32600, -32700, -32600]
    assert error_of(editor, "textDocument/hover", {}) == -32600
    assert editor.close() == 0


@pytest.mark.parametrize("how", ["shutdown", "exit", "end of input", "signal", "editor dies"])
def test_the_server_ends_with_its_editor_and_keeps_the_answer_so_far(project, claude, how):
    if how == "signal" and sys.platform == "win32":
        pytest.skip("Windows has no SIGTERM")
    claude.script(Reply(Text(["So far. ", Pause()])))
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        editor = Editor(project, initialize={"processId": parent.pid})
        editor.start("ask", question="backoff?")
        event = editor.wait_for("footnote/answerEvent", lambda event: event["kind"] == "text")
        {
            "shutdown": editor.close,
            "exit": lambda: editor.notify("exit"),
            "end of input": editor.process.stdin.close,
            "signal": lambda: editor.process.send_signal(signal.SIGTERM),
            "editor dies": parent.kill,
        }[how]()
        try:
            assert editor.process.wait(60) == (how != "shutdown")
        finally:
            editor.kill()
            parent.kill()
    assert claude.hung_up.wait(60)
    with Editor(project) as editor:
        (answer,) = editor.command("history", conversation=event["conversation"])["answers"]
    assert (answer["status"], answer["markdown"]) == ("cancelled", "So far.")


def test_a_killed_server_leaves_no_workers(root):
    body = "".join(f"def name_{n}(a):\n    return a + {n}\n" for n in range(200))
    editor = Editor(write(root, {f"m{n}.py": f"# {n}\n{body}" for n in range(1500)}))
    editor.wait_for("footnote/status", lambda status: status["done"])
    workers = psutil.Process(editor.process.pid).children()
    editor.kill()
    for worker in workers:
        with suppress(psutil.NoSuchProcess):
            wait_until(lambda w=worker: not w.is_running() or w.status() == psutil.STATUS_ZOMBIE)


def test_nothing_that_is_printed_reaches_the_protocol(project):
    program = """if True:
        import subprocess, sys
        from footnote import engine, lsp
        def noisy(self):
            print("Content-Length: 3\\r\\n\\r\\nown", flush=True)
            subprocess.run([sys.executable, "-c", "import sys; print('child' + sys.stdin.read())"])
            return {}
        engine.Engine.details = noisy
        lsp.serve()
    """
    with Editor(project, command=[sys.executable, "-c", program]) as editor:
        assert editor.command("status") == {}
        assert "own" in editor.log and "child" in editor.log


def test_the_sdk_loads_after_initialize_and_before_any_question(project, claude):
    env = {"PYTHONPROFILEIMPORTTIME": "1"}
    with Editor(env=env, initialize=False) as editor:
        editor.request("initialize", {"rootUri": uri(project), "capabilities": {}})
        assert "pygls" in imported(editor)
        assert not imported(editor) & {"anthropic", "voyageai", "psycopg"}
        editor.notify("initialized", {})
        wait_until(lambda: "anthropic" in imported(editor))


def test_a_bad_setting_is_named_once_and_the_others_hold(project, claude, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    settings = {"anthropicApiKey": KEY, "model": "claude-opus-5-5", "effort": "huge", "other": 1}
    with Editor(project, settings=settings) as editor:
        assert editor.command("ask", question="backoff?")["model"] == "claude-opus-5-5"
        editor.configure(model="claude-haiku-5-5", maxToolRounds="many")
        assert editor.command("ask", question="backoff?")["model"] == "claude-haiku-5-5"
        editor.configure(model=None)
        editor.notify("workspace/didChangeConfiguration", {"settings": [1]})
        editor.configure(model="")
        assert editor.command("ask", question="backoff?")["model"] == "claude-sonnet-5-5"
        first, second = editor.messages
        assert "footnote.effort" in first and "footnote.maxToolRounds" in second


def test_no_key_and_no_code_is_logged(project, claude):
    with Editor(project, settings={"anthropicApiKey": KEY}) as editor:
        editor.notify("textDocument/didOpen", {"textDocument": {"text": "private_text"}})
        editor.notify("textDocument/didChange", {"contentChanges": [{"txt": "private_text"}]})
        editor.configure(maxToolRounds=KEY)
        editor.open(project / "retry.py", "private_text = 1\n")
        editor.command("ask", question="private_text?")
        with pytest.raises(ServerError):
            editor.command("ask", question=["private_text"])
    assert "Invalid parameters" in editor.log
    assert "private_text" not in editor.log
    assert KEY not in editor.log + json.dumps(editor.received)


def test_folders_come_and_go(tmp_path):
    one, two, three = (
        write(tmp_path.resolve() / name, {"main.py": f"def {word}(): pass\n"})
        for name, word in [("one", "apple"), ("twö #2", "banana"), ("three", "cherry")]
    )
    with Editor(one, two) as editor:
        assert found(editor, "apple")[0] == uri(one / "main.py")
        assert found(editor, "banana")[0] == uri(two / "main.py")
        editor.change_folders(added=[three], removed=[one])
        assert found(editor, "cherry")[0] == uri(three / "main.py")
        assert uri(one / "main.py") not in found(editor, "apple")


@pytest.mark.parametrize("kind", ["home", "remote"])
def test_with_no_usable_root_an_open_file_can_still_be_asked_about(home, claude, kind):
    write(home, {"diary.txt": "unsaved secrets\n"})
    roots = {"home": [home], "remote": ["vscode-vfs://github/a/b"]}[kind]
    with Editor(*roots) as editor:
        editor.open("untitled:Untitled-1", "def unsaved():\n    pass\n")
        answer = editor.command("ask", question="unsaved?", **at("untitled:Untitled-1", 1))
        assert [passage["uri"] for passage in answer["passages"]] == ["untitled:Untitled-1"]
        assert editor.wait_for("window/showMessage")["type"] == 2
        assert editor.command("status", wait=True)["files"] == 0
        assert "scripted answer" in editor.hover("untitled:Untitled-1", 1)
    assert len(editor.messages) == len(set(editor.messages))


def test_indexing_shows_progress_and_status(project):
    with Editor(initialize={"rootPath": str(project)}) as editor:
        status = editor.wait_for("footnote/status", lambda status: status["state"] == "ready")
        assert (status["files"], status["voyage"]["state"]) == (3, "off")
        end = editor.wait_for("$/progress", lambda params: params["value"]["kind"] == "end")
        assert editor.params_of("window/workDoneProgress/create")[0] == {"token": end["token"]}
        assert editor.params_of("$/progress")[0]["value"]["title"] == "Indexing"


def test_an_editor_without_progress_bars_is_sent_none(project):
    with Editor(project, initialize={"capabilities": {}}) as editor:
        editor.wait_for("footnote/status", lambda status: status["state"] == "ready")
        editor.command("ask", question="backoff", show=True)
    assert not editor.params_of("window/workDoneProgress/create") + editor.params_of("$/progress")


def test_a_progress_bar_that_the_editor_refused_is_never_used(project):
    replies = {"window/workDoneProgress/create": lambda _: UNSUPPORTED}
    with Editor(project, replies=replies) as editor:
        editor.wait_for("window/workDoneProgress/create")
        editor.command("status", wait=True)
    assert not editor.params_of("$/progress") and "Traceback" not in editor.log
