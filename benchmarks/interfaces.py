"""Footnote alone: how it behaves while it indexes, and the time of every command and tool.

python benchmarks/interfaces.py FOLDER [--voyage]
"""

import argparse
import asyncio
import math
import multiprocessing
import os
import shutil
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from workbench import (
    FOOTNOTE,
    Claude,
    Editor,
    VoyageStandIn,
    Workbench,
    add_definition,
    at,
    commit_all,
    duration,
    percentile,
    print_row,
    private_megabytes,
    save_until_searchable,
    seconds,
    workbench,
)

SAMPLES = 9
IDLE_SECONDS = 10
IGNORED_FOLDERS = 50_000
VOYAGE_ROUNDS = 2
UPLOAD_SECONDS = 10


def first_index(bench: Workbench, claude: Any, question: str) -> None:
    (file,) = bench.typical_files(1)
    started = time.perf_counter()
    with Editor(bench.root, env=claude.env) as editor:
        print_row("From launch to `initialize`", duration(time.perf_counter() - started))
        editor.open(file)
        ready = editor.start("status", wait=True)
        early = editor.start("context", question=question)
        early.add_done_callback(lambda _: setattr(early, "after", time.perf_counter() - started))
        hovers, peak = [], 0.0
        while not ready.done():
            hovers.append(seconds(editor.hover, file, 1))
            if len(hovers) % 10 == 0:
                peak = max(peak, private_megabytes(editor.process.pid))
            time.sleep(0.01)
        elapsed, size = time.perf_counter() - started, bench.megabytes
        print_row("First index", f"{duration(elapsed)}, {duration(elapsed / size)} a MB")
        print_row("Its peak memory, with workers", f"{peak:.0f} MB, {peak / size:.1f} MB a MB")
        partial = "says that it is partial" if early.result()["notices"] else "is complete"
        print_row("From launch to the first context", f"{duration(early.after)}, and it {partial}")
        print_row("Hover p99 meanwhile", duration(percentile(hovers, 0.99)))
        idle = [seconds(editor.hover, file, 1) for _ in range(200)]
        print_row("Hover p50 when idle", duration(median(idle)))
        editor.command("ask", question=question)
        print_row("Memory afterwards", f"{private_megabytes(editor.process.pid):.0f} MB")


def hover_with_voyage(bench: Workbench, claude: Any) -> None:
    """A first index without Voyage and with it, in turns. Each upload is followed for a while."""
    (file,) = bench.typical_files(1)
    # In this process, the stand-in's work would be timed too.
    ours, its = multiprocessing.Pipe()
    multiprocessing.Process(target=_serve_voyage, args=(its,), daemon=True).start()
    voyage: dict[str, str] = ours.recv()
    hovers: dict[str, list[float]] = defaultdict(list)
    for env in [{}, voyage] * VOYAGE_ROUNDS:
        bench.empty_home()
        with Editor(bench.root, env=claude.env | env) as editor:
            editor.open(file)
            ready = (
                editor.start("consent", allow=True) if env else editor.start("status", wait=True)
            )
            name, end = "with Voyage" if env else "without Voyage", math.inf
            while time.perf_counter() < end:
                if end == math.inf and ready.done():
                    end = time.perf_counter() + UPLOAD_SECONDS
                phase = "first index" if end == math.inf else f"the next {UPLOAD_SECONDS} s"
                hovers[f"{name}, {phase}"].append(seconds(editor.hover, file, 1))
                time.sleep(0.01)
            print_row("Voyage by then", editor.command("status")["voyage"]["label"])
    for title, times in sorted(hovers.items()):
        figures = (duration(percentile(times, 0.99)), duration(max(times)))
        print_row(f"Hover p99 and worst {title}", ", ".join(figures))


def _serve_voyage(pipe: Any) -> None:
    with VoyageStandIn() as stand_in:
        pipe.send(stand_in.env)
        pipe.recv()


def warm_server(bench: Workbench, claude: Any, queries: list[str]) -> None:
    with Editor(bench.root, env=claude.env) as editor:
        editor.command("status", wait=True)
        time.sleep(3)  # As a user would, while the Claude SDK loads.

        files = bench.typical_files(50)
        for title, times in _questions(bench, editor, claude, queries, _long(files)).items():
            print_row(title, duration(median(times)))
        memory = private_megabytes(editor.process.pid)
        print_row("Memory of a warm server", f"{memory:.0f} MB")

        saves = []
        for number, file in enumerate(files[:SAMPLES]):
            time.sleep(0.5)
            saves.append(save_until_searchable(editor, file, number))
        print_row("Save until searchable", duration(median(saves)))
        _switch_branches(editor, files)
        print_row("LSP `reindex`", duration(seconds(editor.command, "reindex")))

        time.sleep(3)
        server = psutil.Process(editor.process.pid)
        before = sum(server.cpu_times()[:2])
        time.sleep(IDLE_SECONDS)
        used = sum(server.cpu_times()[:2]) - before
        print_row(f"CPU in {IDLE_SECONDS} idle seconds", duration(used))
        print_row("Child processes when idle", len(server.children()))


def _questions(
    bench: Workbench, editor: Any, claude: Any, queries: list[str], files: list[Path]
) -> dict[str, list[float]]:
    def until_claude(question: str, **more: Any) -> float:
        started = time.perf_counter()
        editor.command("ask", question=question, **more)
        return float(claude.requests[-1].arrived - started)

    def at_cursor(file: Path) -> float:
        editor.open(file)
        time.sleep(0.3)  # Nobody asks in the instant of opening a file.
        return until_claude("Why?", **at(file, 100))

    def each(command: str, arguments: Iterable[dict[str, Any]] = ({},) * SAMPLES) -> list[float]:
        return [seconds(editor.command, command, **argument) for argument in arguments]

    half, reports = len(queries) // 2, [bench.report(seed) for seed in range(2 * SAMPLES)]
    opened, others = files[-SAMPLES:], files[:SAMPLES]
    timings = {
        "The first question reaches Claude": [until_claude(queries[0])],
        "LSP `search`": each("search", ({"query": query} for query in queries[:half])),
        "A question reaches Claude": [until_claude(query) for query in queries[half:]],
        "One at a cursor": list(map(at_cursor, opened)),
        "A pasted report of 20,000 characters": list(map(until_claude, reports[:SAMPLES])),
        "One that is attached": [
            until_claude("Why?", attachments=[{"text": text}]) for text in reports[SAMPLES:]
        ],
        '"Where do I start?"': [until_claude("Where do I start?") for _ in range(3)],
        "A review of 20 changed files": [until_claude("", review=True) for _ in range(3)],
        "LSP `related`": each("related", (at(file, 50) for file in others)),
        "LSP `lineage`": each("lineage", (at(file, 50, 80) for file in others)),
        "LSP `files`": each("files", ({"query": file.stem[:4]} for file in others)),
        "LSP `status`": each("status"),
        "LSP `history`": each("history"),
    }
    for file in opened:
        editor.close_buffer(file)
    return timings


def _long(files: list[Path]) -> list[Path]:
    return [file for file in files if file.read_bytes().count(b"\n") > 100]


def _switch_branches(editor: Any, files: list[Path]) -> None:
    originals = {file: file.read_bytes() for file in files}
    for number, file in enumerate(files, 100):
        add_definition(file, number)
    parsed = editor.command("status", wait=True)["parsed"]
    for file, content in originals.items():
        # Git replaces a file, and is quicker about it than an editor's pause between saves.
        file.unlink()
        file.write_bytes(content)
    again = editor.command("status", wait=True)["parsed"] - parsed
    print_row(f"Files parsed on going back to a branch ({len(files)} differ)", again)


def second_worktree(bench: Workbench) -> None:
    copy = Path(shutil.copytree(bench.root, bench.scratch / "worktree"))
    started = time.perf_counter()
    with Editor(copy) as editor:
        parsed = editor.command("status", wait=True)["parsed"]
        print_row(
            "A second worktree", f"{duration(time.perf_counter() - started)}, {parsed} parsed"
        )
    shutil.rmtree(copy)


def ignored_folders(bench: Workbench, query: str) -> None:
    def first_result() -> None:
        with Editor(bench.root) as editor:
            assert editor.command("search", query=query)["passages"]

    before = median(seconds(first_result) for _ in range(3))
    for number in range(IGNORED_FOLDERS):
        (bench.root / "node_modules" / str(number // 100) / str(number)).mkdir(parents=True)
    after = median(seconds(first_result) for _ in range(3))
    print_row("From launch to a first result, warm", duration(before))
    print_row(f"With {IGNORED_FOLDERS:,} folders in `node_modules`", duration(after))


def command_line(bench: Workbench, claude: Any, query: str) -> None:
    os.environ.update(claude.env)
    (file,) = bench.typical_files(1)
    commands = {
        "footnote search": (["search", query], ""),
        "footnote ask": (["ask", query], ""),
        "footnote ask < report": (["ask", "Why?"], bench.report(0)),
        "footnote ask --diff": (["ask", "--diff"], ""),
        "footnote lineage": (["lineage", f"{file}:1-30"], ""),
        "footnote status": (["status"], ""),
        "footnote index": (["index"], ""),
        "footnote index --dry-run": (["index", "--dry-run"], ""),
    }
    for title, (command, stdin) in commands.items():
        times = [seconds(bench.run, FOOTNOTE, *command, stdin=stdin) for _ in range(3)]
        print_row(f"`{title}`", duration(median(times)))


async def mcp_tools(bench: Workbench, prose: list[str], names: list[str]) -> None:
    from mcp import Client, StdioServerParameters

    paths = [file.relative_to(bench.root).as_posix() for file in bench.typical_files(5)]
    names = [name for name in names if name.isidentifier()]
    calls: dict[str, tuple[str, list[Any]]] = {
        "search": ("query", prose),
        "grep": ("pattern", [rf"\b{name}\(" for name in names]),
        "read": ("path", paths),
        "definition": ("name", names),
        "references": ("name", names),
        "files": ("pattern", [os.path.dirname(path) or "." for path in paths]),
        "history": ("path", paths),
        "diff": ("revision", [None] * 3),
    }
    arguments = ["mcp", "--root", str(bench.root)]
    server = StdioServerParameters(command=FOOTNOTE, args=arguments, env=dict(os.environ))
    async with Client(server) as client:
        await client.call_tool("search", {"query": prose[0]})
        for tool, (parameter, values) in calls.items():
            times = []
            for value in values[-5:]:
                started = time.perf_counter()
                result = await client.call_tool(tool, {parameter: value})
                times.append(time.perf_counter() - started)
                assert not result.is_error, result
            print_row(f"MCP `{tool}`", duration(median(times)))


def main() -> None:
    parser = argparse.ArgumentParser(description="Time each of Footnote's interfaces.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--voyage", action="store_true", help="only time hover while uploading")
    arguments = parser.parse_args()
    with workbench(arguments.folder.resolve(), source_only=False) as bench, Claude() as claude:
        if arguments.voyage:
            return hover_with_voyage(bench, claude)
        pairs = bench.queries(100, seed=1)
        prose, names = ([q for kind, q in pairs if kind == wanted] for wanted in ("prose", "name"))
        commit_all(bench.root)
        for file in bench.typical_files(70)[50:]:
            file.write_bytes(file.read_bytes() + b"\nunder_review(1);\n")
        first_index(bench, claude, prose[0])
        warm_server(bench, claude, [query for _, query in pairs])
        command_line(bench, claude, prose[1])
        asyncio.run(mcp_tools(bench, prose, names))
        ignored_folders(bench, prose[2])
        shutil.rmtree(bench.root / "node_modules")
        second_worktree(bench)


if __name__ == "__main__":
    main()
