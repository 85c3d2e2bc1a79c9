"""Shared, damaged, full and read-only stores, and their size over time."""

import os
import shutil
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from footnote.answers.history import History
from footnote.base.storage import cache_folder, data_folder, folder_bytes
from support.files import write
from support.fronts import BOUND_BY_PERMISSIONS, FULL_DISK, Refusal, Terminal, Window
from support.lsp import Editor

linux = pytest.mark.skipif(sys.platform != "linux", reason="The limits are set in Linux's way")


def module(number, version=0):
    steps = (f"def step_{number}_{n}(x):\n    return x * {n} + {version}\n\n" for n in range(40))
    return "".join(steps)


@pytest.fixture
def project(root):
    return write(root, {f"m{n}.py": module(n) for n in range(30)} | {"a.py": "beacon = 1\n"})


def best(front):
    return front.search("beacon")[0]["text"]


def stored_questions(root):
    with closing(History()) as history:
        return {conversation.title for conversation in history.conversations([root])}


def cache_bytes():
    """SQLite's write-ahead log comes and goes, and has a limit of its own, so it is emptied."""
    for path in cache_folder().rglob("*.sqlite"):
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return folder_bytes(cache_folder())


def test_two_servers_and_a_command_started_together(project):
    def use(kind, question):
        with closing(kind(project)) as front:
            return front.ask(question)["references"][0]["text"], best(front), front.told

    questions = ["beacon one?", "beacon two?", "beacon three?"]
    with ThreadPoolExecutor(3) as threads:
        results = list(threads.map(use, [Window, Window, Terminal], questions))
    assert results == [("beacon = 1", "beacon = 1", "")] * 3
    assert stored_questions(project) == set(questions)


def test_idle_servers_do_not_keep_each_other_busy(project):
    with closing(Window(project)) as first, closing(Window(project)) as second:
        write(project, {"a.py": "beacon = 2\n"})
        assert best(first) == best(second) == "beacon = 2"
        servers = [psutil.Process(window.editor.process.pid) for window in (first, second)]
        # Work left over from starting may fill some seconds, but not every one.
        assert any(all(s.cpu_percent(interval=0.5) < 3 for s in servers) for _ in range(60))


def cut_short(path):
    os.truncate(path, path.stat().st_size // 2 + 7)


def overwrite(path):
    path.write_bytes(b"\xa5" * path.stat().st_size)


@pytest.mark.parametrize("damage", [cut_short, overwrite])
def test_a_damaged_index_is_rebuilt_and_answers_survive(start, project, damage):
    Terminal(project).ask("beacon?")
    for path in filter(os.path.isfile, cache_folder().rglob("*")):
        damage(path)
    front = start(project)
    assert best(front) == "beacon = 1"
    assert front.status()["files"] == 31
    told = front.told.splitlines()
    assert told and all("being rebuilt" in line and told.count(line) == 1 for line in told)
    again = Terminal(project)
    assert (best(again), again.told) == ("beacon = 1", "")
    assert stored_questions(project) == {"beacon?"}


def test_a_damaged_history_is_kept_aside(start, project):
    Terminal(project).ask("beacon?")
    overwrite(data_folder() / "history.sqlite")
    front = start(project)
    assert front.ask("beacon again?")["status"] == "complete"
    assert front.told.count("was damaged") == 1
    assert list(data_folder().glob("history.damaged-*"))
    assert stored_questions(project) == {"beacon again?"}


def test_the_cache_can_be_deleted_under_a_running_server(project):
    with closing(Window(project)) as window:
        window.ask("beacon?")
        shutil.rmtree(cache_folder())
        write(project, {"a.py": "beacon = 2\n"})
        assert best(window) == best(Terminal(project)) == "beacon = 2"
    assert stored_questions(project) == {"beacon?"}


@linux
@pytest.mark.parametrize("is_used", [False, True], ids=["new", "used"])
def test_a_full_disk(start, project, is_used):
    if is_used:
        Terminal(project).ask("earlier?")
    write(project, {"a.py": "beacon = 2\n"})
    front = start(project, FULL_DISK)
    answer = front.ask("beacon?")
    assert answer["references"][0]["text"] == "beacon = 2"
    assert any("not saved" in notice for notice in answer["notices"])
    assert front.told.count("kept in memory") == 1
    assert "damaged" not in front.told

    later = Terminal(project)
    assert (best(later), later.told) == ("beacon = 2", "")
    assert stored_questions(project) == ({"earlier?"} if is_used else set())


@linux
def test_nothing_is_bought_that_a_full_disk_cannot_keep(project, voyage):
    with pytest.raises(Refusal, match="Cannot"):
        Terminal(project, FULL_DISK).run("index", "--yes")
    Terminal(project).run("index", "--yes")
    assert voyage.bought()
    assert not voyage.bought_twice()


@linux
@pytest.mark.parametrize("how", ["read-only", "a file"])
def test_a_cache_folder_that_cannot_be_written(start, project, how):
    Terminal(project).status()
    if how == "a file":
        shutil.rmtree(cache_folder())
        cache_folder().touch()
    for path in (cache_folder(), *cache_folder().rglob("*")):
        path.chmod(0o500)
    write(project, {"a.py": "beacon = 2\n"})
    front = start(project, BOUND_BY_PERMISSIONS)
    assert front.ask("beacon?")["references"][0]["text"] == "beacon = 2"
    assert front.told.count("kept in memory") == 1
    assert stored_questions(project) == {"beacon?"}


def test_restarts_take_no_more_room(project):
    sizes = []
    for kind in [Terminal, Window] * 5:
        with closing(kind(project)) as front:
            front.status()
        sizes.append(cache_bytes())
    assert max(sizes[2:]) <= max(sizes[:2])


def test_a_thousand_edits_take_no_more_room(project):
    with Editor(project) as editor:
        server, sizes = psutil.Process(editor.process.pid), {}
        for version in range(1, 1001):
            write(project, {f"m{version % 3}.py": module(version % 3, version)})
            editor.command("search", query="step")
            if version in (400, 1000):
                sizes[version] = server.memory_info().rss, server.num_threads(), cache_bytes()
    assert sizes[1000][0] < sizes[400][0] + 10_000_000
    assert sizes[1000][1] <= sizes[400][1] + 32  # The most that asyncio's pool can grow by.
    assert sizes[1000][2] < 1.5 * sizes[400][2]


def test_deleted_workspaces_and_unused_records_go(root, monkeypatch):
    monkeypatch.setenv("FOOTNOTE_CACHE_MEGABYTES", "1")
    sizes = []
    for version in range(5):
        folder = write(root / str(version), {f"m{n}.py": module(n, version) for n in range(60)})
        assert Terminal(folder).status()["files"] == 60
        shutil.rmtree(folder)
        sizes.append(cache_bytes())
    assert len(list(cache_folder().rglob("*.segment"))) == 1
    assert sizes[-1] < 1.2 * sizes[0]
