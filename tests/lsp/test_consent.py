import pytest

from support.lsp import NO_REPLY, UNSUPPORTED, Editor
from support.programs import footnote
from support.voyage import Stall, VoyageStandIn, refuse, status_when

PROMPT = "window/showMessageRequest"


@pytest.fixture
def voyage():
    with VoyageStandIn() as stand_in:
        yield stand_in


def start(project, voyage, reply):
    return Editor(project, env=voyage.env, replies={PROMPT: reply})


def wait_for_state(editor, state):
    return editor.wait_for("footnote/status", lambda status: status["voyage"]["state"] == state)


def test_yes_is_remembered_and_can_be_withdrawn(project, voyage):
    with start(project, voyage, lambda prompt: prompt["actions"][0]) as editor:
        wait_for_state(editor, "ready")
        (prompt,) = editor.params_of(PROMPT)
        assert all(part in prompt["message"] for part in ("3 files", "tokens", "$0.01"))
        assert any("delay_for" in text for text in voyage.bought())
    with start(project, voyage, lambda _: NO_REPLY) as editor:
        wait_for_state(editor, "ready")
        editor.command("consent", allow=False)
        wait_for_state(editor, "declined")
        assert not editor.params_of(PROMPT) and not voyage.bought_twice()


def test_no_is_remembered_until_the_user_asks_for_the_question(project, voyage):
    with start(project, voyage, lambda prompt: prompt["actions"][1]) as editor:
        wait_for_state(editor, "declined")
    with start(project, voyage, lambda prompt: prompt["actions"][0]) as editor:
        wait_for_state(editor, "declined")
        assert not editor.params_of(PROMPT) and not voyage.requests
        editor.command("consent")
        wait_for_state(editor, "ready")


@pytest.mark.parametrize(
    "reply", [NO_REPLY, None, {"title": "Perhaps"}], ids=["none", "null", "odd"]
)
def test_anything_but_yes_sends_nothing_and_does_not_nag(project, voyage, reply):
    with start(project, voyage, lambda _: reply) as editor:
        editor.wait_for(PROMPT)
        (project / "more.py").write_text("def more(): pass\n")
        editor.wait_for("footnote/status", lambda status: status["files"] == 4)
        assert editor.command("search", query="backoff")["passages"]
    assert len(editor.params_of(PROMPT)) == 1 and not voyage.requests


def test_an_editor_with_no_prompts_is_told_another_way(project, voyage):
    with start(project, voyage, lambda _: UNSUPPORTED) as editor:
        assert "footnote index" in editor.wait_for("window/showMessage")["message"]
    assert not voyage.requests


def test_a_refused_key_is_shown_and_search_goes_on(project, voyage):
    voyage.script.append(refuse(401))
    with start(project, voyage, lambda prompt: prompt["actions"][0]) as editor:
        error = wait_for_state(editor, "error")["voyage"]["error"]
        assert editor.command("search", query="backoff")["passages"]
        assert editor.messages == [error]


def test_each_state_has_its_own_label_and_an_old_error_goes(project, voyage):
    voyage.script += [stall := Stall(), refuse(401)]
    labels = []

    def reached(state, consent):
        status = status_when(editor, state, consent=consent)
        assert (status["error"] is not None) == (state == "error")
        labels.append(status["label"].partition(":")[0])
        return status["canAllow"], status["canStop"]

    with start(project, voyage, lambda _: NO_REPLY) as editor:
        assert reached("asking", "undecided") == (True, False)
        editor.command("consent", allow=False)
        assert reached("declined", "declined") == (True, False)
        assert editor.command("consent", allow=True)["voyage"]["consent"] == "allowed"
        assert reached("embedding", "allowed") == (False, True)
        stall.release.set()
        assert reached("ready", "allowed") == (False, True)
        (project / "more.py").write_text("def more(): pass\n")
        assert reached("error", "allowed") == (True, True)
        # The editor learns of this with no change to any file.
        footnote("index", "--withdraw", cwd=project)
        assert reached("declined", "withdrawn") == (True, False)
        assert editor.command("status")["lastError"] is None
    assert len(set(labels)) == len(labels)


def test_a_failed_query_is_forgotten_with_the_consent(project, voyage):
    voyage.query_script.append(refuse(500))
    with start(project, voyage, lambda prompt: prompt["actions"][0]) as editor:
        wait_for_state(editor, "ready")
        editor.command("search", query="backoff")
        editor.wait_for("footnote/status", lambda status: status["voyage"]["error"])
        assert editor.command("consent", allow=False)["voyage"]["error"] is None
        assert editor.command("consent", allow=True)["voyage"]["error"] is None
