"""Lineage, commit search and questions on a real history, through the language server.

python benchmarks/history.py GIT_DIRECTORY
"""

import argparse
import asyncio
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from mcp import Client, StdioServerParameters

from footnote.git.store import Store
from footnote.index.commits import update_apart
from footnote.languages import language_of
from workbench import (
    FOOTNOTE,
    Claude,
    Editor,
    at,
    duration,
    leave_home,
    percentile,
    print_row,
    seconds,
)

SAMPLES = 20


def git(root: Path, *arguments: str) -> str:
    identity = "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"
    return subprocess.check_output(["git", *identity, *arguments], cwd=root, errors="replace")


def show(title: str, times: list[float]) -> None:
    print_row(title, duration(median(times)), duration(percentile(times, 0.9)))


def through_lsp(root: Path, claude: Any, subjects: list[str]) -> None:
    chance = random.Random(0)
    sources = (root / p for p in git(root, "ls-files").splitlines() if language_of(p).is_source)
    sizes = {file: file.read_bytes().count(b"\n") for file in sources if file.is_file()}
    files = [file for file, size in sizes.items() if 100 < size < 2000]
    files = chance.sample(files, min(len(files), 2 * SAMPLES))

    def lines(file: Path, count: int) -> Any:
        first = chance.randrange(1, sizes[file] - 30)
        return at(file, first, first + count - 1) if count else at(file, first)

    with Editor(root, env=claude.env) as editor:

        def until_claude(**place: Any) -> float:
            started = time.perf_counter()
            editor.command("ask", question="What does this do?", **place)
            return float(claude.requests[-1].arrived - started)

        editor.command("status", wait=True)
        until_claude()
        for count, some in ((1, files[::2]), (30, files[1::2])):
            times = [seconds(editor.command, "lineage", **lines(file, count)) for file in some]
            show(f"Lineage, lines: {count}", times)
        opened, waits = files[:5], []
        for file in opened:
            editor.open(file)
            waits.append(seconds(editor.command, "lineage", uri=file.as_uri()))
        show("Lineage of a whole file", waits)
        show("`search`", [seconds(editor.command, "search", query=each) for each in subjects])

        def at_cursors() -> list[float]:
            return [until_claude(**lines(file, 0)) for file in opened for _ in range(4)]

        at_cursors()  # Whichever pass came first would pay for reading these files' imports.
        show("A question at a cursor in an open file", at_cursors())
        editor.configure(gitHistory=False)
        until_claude()
        show("The same with history off", at_cursors())
        editor.configure(gitHistory=True)
        for base in ("HEAD~3", "HEAD~100"):
            times = [seconds(editor.command, "context", review=True, diff=base) for _ in range(3)]
            show(f"The changes since `{base}`", times)
        show(
            "A question in a file not yet traced", [until_claude(**lines(f, 0)) for f in files[-9:]]
        )


async def through_mcp(root: Path, subjects: list[str], ids: list[str]) -> None:
    server = StdioServerParameters(command=FOOTNOTE, args=["mcp"], cwd=root, env=dict(os.environ))
    async with Client(server) as client:

        async def call(tool: str, **arguments: str) -> tuple[float, str]:
            started = time.perf_counter()
            result = await client.call_tool(tool, arguments)
            return time.perf_counter() - started, str(result.content)

        await call("search", query="start")
        show("Commits by meaning", [(await call("history", query=q))[0] for q in subjects])
        git(root, "commit", "--quiet", "--allow-empty", "--message", "Feed the quokka")
        elapsed, text = await call("history", query="quokka")
        assert "Feed the quokka" in text
        show("The same after a new commit", [elapsed])
        show("A commit's diff", [(await call("diff", revision=id))[0] for id in ids])
        paths = random.Random(0).sample(git(root, "ls-files").splitlines(), 5)
        show("A file's log", [(await call("history", path=path))[0] for path in paths])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    source = parser.parse_args().source.resolve()
    with tempfile.TemporaryDirectory() as scratch, Claude() as claude:
        root = Path(scratch, "clone").resolve()
        git(Path(scratch), "clone", "--quiet", "--shared", str(source), str(root))
        git(root, "remote", "remove", "origin")
        leave_home(Path(scratch, "home"))
        log = git(root, "log", "--no-merges", "--format=%H %s")
        rows = (row.split(" ", 1) for row in random.Random(0).sample(log.split("\n")[:-1], SAMPLES))
        ids, subjects = map(list, zip(*rows, strict=True))
        print(f"{int(git(root, 'rev-list', '--count', 'HEAD')):,} commits. Median, then p90.\n")
        show("Indexing the messages", [seconds(update_apart, Store(root), None)])
        through_lsp(root, claude, subjects)
        asyncio.run(through_mcp(root, subjects, ids))


if __name__ == "__main__":
    main()
