"""`kill -9` at random moments, beside a second server. KILL_COUNT sets how many times."""

import os
import random
import shutil
import sqlite3
import time
from collections import Counter
from contextlib import closing

from footnote.storage import cache_folder, data_folder
from support.files import write
from support.fronts import Terminal
from support.lsp import Editor

KILLS = int(os.environ.get("KILL_COUNT", "6"))


def module(name, size):
    body = "".join(f"    total += {name}_{n}(total)\n" for n in range(20))
    return "".join(f"def {name}_part_{n}(total):\n{body}\n" for n in range(size))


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


def test_kills_lose_nothing(root, claude, voyage):
    chance, answered, moments = random.Random(KILLS), set(), Counter()
    claude.delay = 0.002
    write(root, {"a.py": "beacon = 0\n"})
    Terminal(root).run("index", "--yes")
    with Editor(root, settings={"uploadCapTokens": 10**10}) as survivor:
        for number in range(KILLS):
            phase = ("indexing", "uploading", "answering")[number % 3]
            # The survivor stands aside while the victim starts, or it would do all the work.
            survivor.change_folders(removed=[root])
            survivor.command("status")
            write(root, {"a.py": f"beacon = {number}\n"})
            if phase != "answering":
                count = 40 if phase == "indexing" else 12
                write(root, {f"m{n}.py": module(f"v{number}_{n}", 40) for n in range(count)})
            if number % 6 == 3:
                shutil.rmtree(cache_folder() / "index-1/workspaces", ignore_errors=True)
            requests = len(voyage.requests)
            with Editor(root, settings={"uploadCapTokens": 10**10}) as victim:
                asking = []
                if phase == "uploading":
                    voyage.wait_until(lambda requests=requests: len(voyage.requests) > requests)
                survivor.change_folders(added=[root])
                if phase == "answering":
                    answered.add(victim.command("ask", question=f"beacon {number}?")["id"])
                    asking = [victim.start("ask", question="beacon?") for _ in range(4)]
                time.sleep(chance.uniform(0, 2.0 if phase == "indexing" else 0.25))
                victim.kill()
            answered |= {future.result()["id"] for future in asking if not future.exception()}
            last = (victim.params_of("footnote/status") or [{"state": "starting"}])[-1]
            is_answering = any(future.exception() for future in asking)
            uploading = last.get("voyage", {}).get("state") == "uploading" and "uploading"
            moments["answering" if is_answering else uploading or last["state"]] += 1
            assert not victim.messages

            assert survivor.command("status", wait=True)["lastError"] is None
            answer = survivor.command("ask", question="beacon?", paths=["a.py"])
            assert answer["references"][0]["text"] == f"beacon = {number}"
            answered.add(answer["id"])
            assert Terminal(root).run("index", "--yes")["voyage"]["state"] == "ready"
            check_databases()
        assert not survivor.messages

    with Editor(root) as editor:
        stored = {
            answer["id"]
            for conversation in editor.command("history")["conversations"]
            for answer in editor.command("history", conversation=conversation["id"])["answers"]
        }
        assert editor.command("status", wait=True)["files"] == 41
    assert stored >= answered
    # One batch is in flight at a time.
    assert bought_again(voyage) <= KILLS
    print(f"{moments}: {len(answered)} answers kept, {bought_again(voyage)} batches bought again")
