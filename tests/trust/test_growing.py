"""A large file that keeps changing holds up no question that does not name it."""

import asyncio
import threading
import time
from contextlib import contextmanager

import pytest

from footnote.engine import Question
from footnote.index import backlog
from support.engine import open_engine, search, settled
from support.files import write
from support.programs import footnote_json

LOG = '{"event": "step finished", "seconds": 12}\n' * 15_000


@contextmanager
def growing(file):
    stop = threading.Event()

    def append():
        while not stop.wait(0.02):
            with file.open("a") as log:
                log.write('{"event": "heartbeat"}\n')

    with file.open("a") as log:
        log.write('{"event": "zebra escaped"}\n')
    thread = threading.Thread(target=append)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@pytest.fixture
def engine(root):
    write(root, {"a.py": "beacon = 1\n", "logs/run.jsonl": LOG})
    with open_engine(root, watch=True) as engine:
        yield engine


def test_it_is_left_out_with_a_notice_until_it_stops(root, engine):
    with growing(root / "logs/run.jsonl"):
        for number in range(2, 5):
            write(root, {"a.py": f"beacon = {number}\n"})
            found = asyncio.run(engine.search("beacon"))
            assert found.passages[0].text == f"beacon = {number}"
            assert "logs/run.jsonl" in found.notices[0]
        assert settled(engine).parsed == 5
    for _ in range(300):
        if not (found := asyncio.run(engine.search("zebra"))).notices:
            break
        time.sleep(0.1)
    assert "zebra escaped" in found.passages[0].text


def test_a_question_that_names_it_sees_it_as_it_is(root, engine):
    with growing(root / "logs/run.jsonl"):
        for work in (
            engine.search("zebra", paths=["logs/run.jsonl"]),
            engine.context(Question("which zebra is in run.jsonl?")),
            engine.run_tool("grep", {"pattern": "zebra", "paths": ["logs/run.jsonl"]}),
            engine.run_tool("read", {"path": "logs/run.jsonl", "start_line": 15_001}),
        ):
            found = asyncio.run(work)
            assert any("zebra escaped" in passage.text for passage in found.passages)
            assert not any("changing" in notice for notice in found.notices)


def test_an_editor_that_follows_it_does_not_bring_it_back(root, engine):
    with growing(root / "logs/run.jsonl"):
        engine.set_buffer((root / "logs/run.jsonl").as_uri(), LOG + "zebra\n")
        assert [passage.path for passage in search(engine, "zebra beacon")] == ["a.py"]


def test_waiting_for_the_index_takes_in_a_single_change(root, engine):
    write(root, {"logs/run.jsonl": LOG + "zebra\n"})
    settled(engine)
    found = asyncio.run(engine.search("zebra"))
    assert ("zebra" in found.passages[0].text, found.notices) == (True, ())


def test_it_may_be_excluded_meanwhile(root, engine, monkeypatch):
    monkeypatch.setattr(backlog, "STILL_SECONDS", 0.3)
    write(root, {"logs/run.jsonl": LOG + "zebra\n"})
    search(engine, "zebra")
    write(root, {".footnoteignore": "logs/"})
    assert settled(engine).files == 1
    assert not any("run.jsonl" in notice for notice in asyncio.run(engine.search("zebra")).notices)


def test_a_command_does_the_same(root):
    footnote_json("index", cwd=write(root, {"a.py": "beacon = 1\n", "run.jsonl": LOG}))
    with growing(root / "run.jsonl"):
        for _ in range(2):
            assert "run.jsonl" in footnote_json("search", "beacon", cwd=root)["notices"][0]
    found = footnote_json("search", "zebra", cwd=root)
    assert ("zebra escaped" in found["passages"][0]["text"], found["notices"]) == (True, [])
