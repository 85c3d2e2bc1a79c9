"""Follow-ups only ever append. The stand-in refuses a thinking block whose history has changed."""

import asyncio
import copy
from itertools import pairwise

import pytest

from footnote.base.errors import FootnoteError
from footnote.engine import Attached, Question
from footnote.evidence import gate
from support.claude import Failure, Reply, Text, Tool
from support.claude_rules import Invalid, check_request, search_results, unmarked
from support.files import write

MAIL = ["mail.py"]


def latest(claude):
    """The text that the last request added."""
    return str(claude.requests[-1].body["messages"][-1])


async def test_each_request_extends_the_one_before_even_after_a_restart(claude, workspace):
    claude.script(Reply(Tool("read", path="mail.py")))
    answer = await workspace.ask()
    for _ in range(4):
        await workspace.start()
        answer = await workspace.ask(after=answer)
    bodies = [request.body for request in claude.requests]
    for before, after in pairwise(bodies):
        assert unmarked(after["messages"][: len(before["messages"])]) == unmarked(
            before["messages"]
        )
    assert bodies[-1]["messages"][1]["content"][0]["type"] == "thinking"
    assert not search_results(bodies[-1]["messages"][-1:]), "unchanged code is not paid for again"
    assert answer.references
    (conversation,) = workspace.engine.history.conversations([workspace.root])
    assert conversation.answer_count == 5


async def test_a_part_of_what_was_sent_is_not_sent_again(claude, workspace):
    answer = await workspace.ask("Why?", "mail.py", paths=MAIL)
    await workspace.ask("And this?", "mail.py", 1, 1, after=answer, paths=["jobs"])
    assert [result["source"] for result in claude.requests[-1].results].count("mail.py") == 1


async def test_the_stand_in_would_notice_an_altered_history(claude, workspace):
    await workspace.ask(after=await workspace.ask())
    body = copy.deepcopy(claude.requests[-1].body)
    body["messages"][0]["content"][-1]["text"] += "!"
    with pytest.raises(Invalid, match="history was altered"):
        check_request(body, {"anthropic-version": "1", "Content-Type": "application/json"})


async def test_changed_code_is_sent_again_whatever_the_question(claude, workspace):
    answer = await workspace.ask("What is returned?", "jobs/retry.py", 13, 14)
    for old, new in (("return 1", "return 2"), ("return 2", "return 1")):
        await workspace.edit("jobs/retry.py", old, new)
        claude.script(Reply(Text("Now.", cite=new)))
        engine = workspace.engine
        found = await engine.context(Question("And the letter?", None, MAIL, answer.conversation))
        answer = await workspace.ask("And the letter?", after=answer, paths=MAIL)
        assert answer.passages == found.passages
        assert new in latest(claude)
        assert "has changed" in latest(claude)
        assert [(r.end_line, r.state) for r in answer.references] == [(14, "current")]
    await workspace.ask("And the letter?", after=answer, paths=MAIL)
    assert "has changed" not in latest(claude)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("    return False\n", "    return False\n    added()\n"),
        ("    return False\n", "    return False\n\n    added()\n"),
        ("# Waits", "@added()\n# Waits"),
        ("    return 1\n", "    return 1\n    added()\n"),
    ],
)
async def test_a_line_added_at_the_edge_of_sent_code_is_sent(claude, workspace, old, new):
    answer = await workspace.ask("Why?", "jobs/retry.py", 4, 14 if "1" in old else 10, paths=MAIL)
    await workspace.edit("jobs/retry.py", old, new)
    answer = await workspace.ask("And now?", after=answer, paths=MAIL)
    assert "added()" in latest(claude)
    await workspace.ask("And now?", after=answer, paths=MAIL)
    assert "added()" not in latest(claude)


async def test_an_unsaved_edit_counts_and_the_old_copy_is_marked(claude, workspace):
    first = await workspace.ask("What is sent?", "mail.py")
    workspace.engine.set_buffer(
        workspace.uri("mail.py"), "def deliver(letter):\n    burn(letter)\n"
    )
    claude.script(Reply(Text("Before.", cite="letter.post()")))
    answer = await workspace.ask("And retries?", after=first, paths=["jobs"])
    assert "burn(letter)" in latest(claude)
    assert answer.references[0].state == "changed"


async def test_claude_is_told_of_a_deleted_file(claude, workspace):
    answer = await workspace.ask("What is sent?", "mail.py")
    (workspace.root / "mail.py").unlink()
    await workspace.engine.reindex()
    await workspace.ask(after=answer)
    assert "mail.py:1-2 is gone" in latest(claude)


@pytest.mark.parametrize("is_deleted_too", [False, True])
async def test_code_that_became_excluded_is_never_replayed(claude, workspace, is_deleted_too):
    claude.script(Reply("First."), Reply("It calls letter.post()."), Reply("Yes, letter.post()."))
    answer = await workspace.ask(paths=["jobs"])
    answer = await workspace.ask("What is sent?", "mail.py", after=answer)
    answer = await workspace.ask("Really?", after=answer)
    if is_deleted_too:
        (workspace.root / "mail.py").unlink()
    await workspace.save({".footnoteignore": "mail.py\n"})
    answer = await workspace.ask(after=answer)
    assert "now excluded" in answer.notices[-1]
    await workspace.ask(after=answer)
    for request in claude.requests[-2:]:
        assert "letter.post" not in request.text
        assert "First." in request.text


async def test_the_model_can_change_between_turns(claude, workspace):
    answer = None
    for model in ("claude-sonnet-5-5", "claude-opus-5-5", "claude-sonnet-5-5", "claude-sonnet-5-5"):
        await workspace.start(model=model)
        answer = await workspace.ask(after=answer)
        assert (answer.status, answer.model) == ("complete", model)
    assert len(claude.requests[-1].body["messages"]) == 7


async def test_two_follow_ups_at_once_leave_a_valid_conversation(claude, workspace):
    first = await workspace.ask()
    await asyncio.gather(workspace.ask("One?", after=first), workspace.ask("Two?", after=first))
    assert (await workspace.ask(after=first)).status == "complete"


async def test_an_unknown_conversation_is_refused(claude, workspace):
    with pytest.raises(FootnoteError, match="not stored"):
        await workspace.ask(conversation="nonesuch")
    assert not claude.requests


async def test_a_redirected_file_that_became_excluded_is_never_replayed(claude, workspace):
    write(workspace.root, {".gitignore": "*.log\n", "run.log": "started", "people.bin": b"\0" * 99})
    answer = None
    for name, text in (("run.log", "started"), ("people.bin", "Jane Doe")):
        attached = Attached(name, text, workspace.root / name)
        answer = await workspace.ask(after=answer, attachments=[attached])
    await workspace.save({".footnoteignore": "people.*\n"})
    await workspace.ask(after=answer)
    assert "started" in str(claude.requests[-1].body)
    assert "Jane Doe" not in str(claude.requests[-1].body)


@pytest.mark.parametrize("is_edited", [False, True])
async def test_what_an_older_gate_missed_is_not_replayed(claude, workspace, monkeypatch, is_edited):
    write(workspace.root, {"db.py": 'password = "swordfish"\n'})
    gate.check()
    with monkeypatch.context() as older:
        older.setattr("footnote.evidence.gate.VERSION", 1)
        older.setattr("footnote.evidence.gate._masked", lambda text, *_: text)
        answer = await workspace.ask("Why?", "db.py")
    assert "swordfish" in str(claude.requests[-1].body)
    await workspace.start()
    await workspace.save({"db.py": "password = ask()\n"} if is_edited else {})
    answer = await workspace.ask(after=answer)
    assert "swordfish" not in str(claude.requests[-1].body)
    assert any("now masked" in notice for notice in answer.notices)


async def test_a_retry_of_a_first_question_is_sent_as_a_first_question(claude, workspace):
    claude.script(Failure(403, "not now"))
    with pytest.raises(FootnoteError):
        await workspace.ask()
    await workspace.ask(after=workspace.events[0])
    assert claude.requests[1].body["messages"] == claude.requests[0].body["messages"]


async def test_lines_of_grep_from_a_file_that_became_excluded_are_not_replayed(claude, workspace):
    write(workspace.root, {"people.csv": "name\n"})
    answer = await workspace.ask(attachments=[Attached("stdin", "people.csv:Jane Doe")])
    await workspace.save({".footnoteignore": "people.*\n"})
    await workspace.ask(after=answer)
    assert "Jane Doe" not in str(claude.requests[-1].body)
