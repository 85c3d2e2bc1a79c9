"""Stored answers stay with their code."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import zstandard

from footnote.answers.history import History
from footnote.base.errors import FootnoteError
from footnote.base.storage import make_private
from footnote.evidence.origin import Team
from support.claude import Pause, Reply, Text

RETRY = "jobs/retry.py"


def hover(workspace, line):
    engine = workspace.engine
    return engine.history.at(engine.document(workspace.uri(RETRY)), line, engine.document)


def hovered_lines(workspace):
    return [line for line in range(1, 20) if hover(workspace, line)]


async def test_conversations_are_listed_by_workspace_and_can_be_deleted(workspace, tmp_path):
    first = await workspace.ask("How does\nretry work?")
    second = await workspace.ask("Who delivers?")
    await workspace.ask("And backoff?", after=first)
    await workspace.start()
    history = workspace.engine.history
    listed = [(c.title, c.answer_count) for c in history.conversations([workspace.root, tmp_path])]
    assert listed == [("How does retry work?", 2), ("Who delivers?", 1)]
    assert history.conversations([tmp_path]) == history.conversations([]) == []
    assert history.answers(first.conversation, workspace.engine.document)[0] == first
    history.delete(first.conversation)
    assert [c.id for c in history.conversations([workspace.root])] == [second.conversation]
    assert workspace.stored(first.id) is None
    await workspace.stop()
    assert b"And backoff?" not in history.path.read_bytes()


async def test_a_reference_follows_its_code(claude, workspace):
    claude.script(Reply(Text("One.", cite="return 1")))
    answer = await workspace.ask("Why?", RETRY, 13, 14)

    def now():
        (reference,) = workspace.stored(answer.id).references
        assert reference.text == answer.references[0].text
        return reference.end_line, reference.state

    assert now() == (14, "current")
    await workspace.edit(RETRY, "import time\n", "import os\nimport time\n")
    assert now() == (15, "moved")
    await workspace.edit(RETRY, "return 1", "return 2")
    assert now() == (15, "changed")
    (workspace.root / RETRY).unlink()
    assert now() == (14, "changed")


async def test_an_edit_while_claude_writes_is_in_the_references(claude, workspace):
    def edit_then_reply(request):
        workspace.engine.set_buffer(
            workspace.uri(RETRY), "\n" + (workspace.root / RETRY).read_text()
        )
        return Reply(Text("One.", cite="return 1"))

    claude.script(edit_then_reply)
    (reference,) = (await workspace.ask("Why?", RETRY, 13, 14)).references
    assert (reference.end_line, reference.state) == (15, "moved")


async def test_hover_follows_the_definition_that_was_asked_about(workspace):
    await workspace.ask("Earlier?", RETRY, 7, 7, True)
    answer = await workspace.ask("Why?", RETRY, 7, 7, True)
    await workspace.start()
    assert hovered_lines(workspace) == [4, 5], "its comment, and its name"
    assert hover(workspace, 5) == answer
    await workspace.edit(RETRY, "import time\n", "import os\nimport time\n")
    await workspace.edit(RETRY, "return True", "log(job)\n            return 0")
    assert hovered_lines(workspace) == [5, 6]
    assert hover(workspace, 6).anchor.state == "changed"
    await workspace.save({RETRY: "import time\n\n\n\ndef backoff(attempt):\n    return 1\n"})
    assert hovered_lines(workspace) == []


async def test_a_question_stopped_before_any_text_hides_no_answer(claude, workspace):
    answer = await workspace.ask("Why?", RETRY, 13, 14)
    claude.script(Reply(pause := Pause()))
    stopped = await workspace.cancel_when(pause.reached.is_set, "Again?", RETRY, 13, 14)
    assert (stopped.markdown, stopped.anchor) == ("", answer.anchor)
    assert hover(workspace, 13) == answer


async def test_an_answer_takes_less_room_than_its_code_and_damage_is_noticed(claude, workspace):
    names = (f"{number**7:x}" for number in range(800))
    code = "".join(f"def retry_{name}(job):\n    return job.wait('{name}')\n" for name in names)
    await workspace.start()
    await workspace.save({"many.py": code})
    answer = await workspace.ask("Why?", "many.py")
    with closing(sqlite3.connect(workspace.engine.history.path)) as connection, connection:
        (record,) = connection.execute("SELECT record FROM answers").fetchone()
        connection.execute("UPDATE answers SET record = ?", [record[:999] + record[999:][::-1]])
    assert len(record) < sum(len(passage.text) for passage in answer.passages)
    with pytest.raises(FootnoteError, match="damaged"):
        workspace.stored(answer.id)


async def test_a_zeroed_row_hides_no_other_answer(claude, workspace):
    await workspace.start()
    lost, kept = await workspace.ask("Why retry?"), await workspace.ask("How often?")
    with closing(sqlite3.connect(workspace.engine.history.path)) as connection, connection:
        connection.execute("PRAGMA writable_schema = ON")
        connection.execute("UPDATE sqlite_schema SET sql = replace(sql, 'NOT NULL', '')")
        connection.execute("PRAGMA writable_schema = RESET")
        nulls = "created_at = NULL, roots = NULL, record = NULL"
        connection.execute(f"UPDATE answers SET {nulls} WHERE id = ?", [lost.id])
    listed = workspace.engine.history.conversations(workspace.engine.roots)
    assert [conversation.id for conversation in listed] == [kept.conversation]


async def test_an_answer_that_cannot_be_written_is_kept_until_it_can(claude, workspace):
    path = History().path
    path.mkdir(parents=True)
    answer = await workspace.ask("Why?", RETRY, 13, 14)
    assert answer.references
    assert "not saved" in answer.notices[-1]
    assert hover(workspace, 13).id == answer.id
    await workspace.ask(after=answer)
    assert len(claude.requests[-1].body["messages"]) == 3
    path.rmdir()
    await workspace.start()
    assert (
        len(workspace.engine.history.answers(answer.conversation, workspace.engine.document)) == 2
    )


def store_format_1(workspace, edit=lambda record: record):
    """The fixture is what the first release wrote. Never regenerate it."""
    script = (Path(__file__).parent / "history-1.sql").read_text(encoding="utf-8")
    path = History().path
    make_private(path.parent)
    with closing(sqlite3.connect(path)) as connection:
        connection.create_function("compress", 1, lambda t: zstandard.compress(edit(t).encode()))
        connection.executescript(script.replace("file:///workspace", workspace.uri("")))


async def test_format_1_keeps_the_origin_of_published_code(claude, workspace):
    published = '"repository":"acme/jobs","commit":"f00ba12345"'
    store_format_1(workspace, lambda t: t.replace('"repository":null,"commit":null', published))
    await workspace.start()
    answer = hover(workspace, 13)
    assert answer.references[0].label.startswith("acme/jobs@f00ba12/jobs/retry.py:")
    assert {passage.origin for passage in answer.passages} == {Team("acme/jobs", "f00ba12345")}
    assert (await workspace.ask(after=answer)).status == "complete"


async def test_format_1_still_opens(claude, workspace):
    store_format_1(workspace)
    await workspace.start()
    answer = hover(workspace, 13)
    assert (answer.question, answer.markdown) == ("Why?", "One.[^1]")
    assert [(r.end_line, r.state) for r in answer.references] == [(14, "current")]
    assert (await workspace.ask(after=answer)).status == "complete"
    assert "One." in claude.requests[0].text
