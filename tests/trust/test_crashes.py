"""`kill -9` at random moments, beside a second server. KILL_COUNT sets how many times."""

import os
import random
import sqlite3
import time
from contextlib import ExitStack, closing

from footnote.base.storage import cache_folder, data_folder
from support.files import write
from support.fronts import Terminal
from support.lsp import TIMEOUT, Editor
from support.voyage import Stall

KILLS = int(os.environ.get("KILL_COUNT", "3"))


def module(name):
    body = "".join(f"    total += {name}_{n}(total)\n" for n in range(20))
    return "".join(f"def {name}_part_{n}(total):\n{body}\n" for n in range(40))


def bought_again(voyage):
    """How many requests bought a text that an earlier one had."""
    seen, count = set(), 0
    for request in voyage.requests:
        if request.kind == "document" and request.status == 200:
            count += not seen.isdisjoint(request.texts)
            seen.update(request.texts)
    return count


def check_databases():
    for path in (*cache_folder().rglob("*.sqlite"), *data_folder().rglob("*.sqlite")):
        with closing(sqlite3.connect(path, timeout=60)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)], path
    assert not list(data_folder().rglob("*.damaged-*"))


class Trial:
    """Each phase gives a victim work, and returns it at a random moment in that work."""

    def __init__(self, root, survivor, voyage):
        self.root, self.survivor, self.voyage = root, survivor, voyage
        self.chance, self.asking = random.Random(KILLS), []

    def indexing(self, number, start):
        # Enough new text for worker processes, but little of it new to Voyage.
        write(self.root, {f"m{n}.py": f"x = {number, n}\n\n\n{module('same')}" for n in range(40)})
        if number % 2:
            for segment in cache_folder().rglob("*.segment"):
                segment.unlink()
        victim, files = start(ANTHROPIC_API_KEY="", VOYAGE_API_KEY=""), self.chance.randrange(1, 40)
        victim.wait_for("footnote/status", lambda s: s["done"] >= files or s["state"] == "ready")
        return victim

    def uploading(self, number, start):
        write(self.root, {f"u{n}.py": module(f"v{number}_{n}") for n in range(10)})
        stall = Stall()
        self.voyage.script.append(stall)
        victim = start(ANTHROPIC_API_KEY="")
        assert stall.reached.wait(TIMEOUT)
        stall.release.set()
        return victim

    def answering(self, number, start):
        victim = start(VOYAGE_API_KEY="")
        self.asking += [victim.start("ask", question="beacon?", paths=["a.py"]) for _ in range(6)]
        wanted = self.chance.randrange(1, 12)
        victim.wait_for("footnote/answerEvent", lambda _: len(texts_from(victim)) >= wanted * 5)
        return victim

    def kill_during(self, phase, number):
        # The survivor joins in late, or it would have done all the work.
        self.survivor.change_folders(removed=[self.root])
        self.survivor.command("status")
        write(self.root, {"a.py": f"beacon = {number}\n"})
        with ExitStack() as started:
            victim = phase(number, lambda **env: started.enter_context(Editor(self.root, env=env)))
            self.survivor.change_folders(added=[self.root])
            time.sleep(self.chance.uniform(0, 0.3) * self.chance.random())
            victim.kill()
        assert not victim.messages

    def check_survivor(self, number):
        assert self.survivor.command("status", wait=True)["lastError"] is None
        self.asking.append(self.survivor.start("ask", question="beacon?", paths=["a.py"]))
        assert self.asking[-1].result(TIMEOUT)["references"][0]["text"] == f"beacon = {number}"
        # Until the upload has begun, "ready" may be about the files as they were.
        self.voyage.wait_until(lambda: f"beacon = {number}" in "".join(self.voyage.sent()))
        for _ in range(10 * TIMEOUT):
            if self.survivor.command("status")["voyage"]["state"] == "ready":
                return
            time.sleep(0.1)
        raise AssertionError("The survivor did not finish the upload")


def texts_from(editor):
    return [event for event in editor.params_of("footnote/answerEvent") if event["kind"] == "text"]


def test_kills_lose_nothing(root, claude, voyage, monkeypatch):
    monkeypatch.setenv("FOOTNOTE_UPLOAD_CAP_TOKENS", str(10**10))
    claude.delay = 0.005
    Terminal(write(root, {"a.py": "beacon = 0\n"})).run("index", "--yes")
    with Editor(root) as survivor:
        trial = Trial(root, survivor, voyage)
        for number in range(KILLS):
            trial.kill_during(
                (trial.indexing, trial.uploading, trial.answering)[number % 3], number
            )
            trial.check_survivor(number)
            if number % 20 == 0:
                check_databases()
        assert survivor.messages == []

    check_databases()
    terminal = Terminal(root)
    assert terminal.run("index")["plan"]["chunks"] == 0
    assert "damaged" not in terminal.told
    answered = {future.result()["id"] for future in trial.asking if not future.exception()}
    with Editor(root) as editor:
        stored = {
            answer["id"]
            for conversation in editor.command("history")["conversations"]
            for answer in editor.command("history", conversation=conversation["id"])["answers"]
        }
    assert stored >= answered
    # One batch is in flight at a time, and only every third victim buys any.
    assert bought_again(voyage) <= (KILLS + 1) // 3
    cut = len(trial.asking) - len(answered)
    print(f"{len(answered)} answers kept, {cut} cut off, {bought_again(voyage)} batches rebought")
