"""Footnote and semble side by side, on the same source files, in one run.

python benchmarks/compare.py FOLDER --peer SEMBLE_VENV
"""

import argparse
import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median

from workbench import (
    FOOTNOTE,
    Claude,
    Editor,
    Workbench,
    add_definition,
    duration,
    print_row,
    private_megabytes,
    save_until_searchable,
    seconds,
    workbench,
)

QUERIES = 200
# Both get these first, untimed, to load whatever they load on first use.
WARM_UP = 10


def compare(bench: Workbench, peer: Path, repeats: int) -> None:
    kinds, queries = zip(*bench.queries(QUERIES + WARM_UP), strict=True)

    def ours(query: str) -> float:
        return seconds(bench.run, FOOTNOTE, "search", query, "--limit", 10, "--json")

    def theirs(query: str) -> float:
        return seconds(bench.run, peer / "bin" / "semble", "search", query, bench.root, "-k", 10)

    print_row("", "Footnote", "semble", "Times better")
    cold = []
    for query in queries[:repeats]:
        bench.empty_home()
        cold.append((ours(query), theirs(query)))
    _print_medians("Cold `search` command", cold)
    _print_medians("Warm `search` command", [(ours(q), theirs(q)) for q in queries[:5]])

    peer_times, peer_memory = _peer_in_process(bench, peer, list(queries))
    with Claude() as claude, Editor(bench.root, env=claude.env) as editor:
        editor.command("status", wait=True)
        editor.command("ask", question=queries[0])
        times = [seconds(editor.command, "search", query=query, limit=10) for query in queries]
        timed = list(zip(kinds, times, peer_times, strict=True))[WARM_UP:]
        for title, wanted in ("Mean query", kinds), ("The prose queries alone", ["prose"]):
            means = [mean(row[side] for row in timed if row[0] in wanted) for side in (1, 2)]
            _print_medians(title, [(means[0], means[1])])
        memory = private_megabytes(editor.process.pid)

        saves = []
        for number, file in enumerate(bench.typical_files(7)):
            time.sleep(0.5)
            saves.append(save_until_searchable(editor, file, number))
    theirs(queries[0])
    edited = enumerate(bench.typical_files(3), len(saves))
    peer_saves = [theirs(add_definition(file, number)) for number, file in edited]
    _print_medians("Save until searchable", [(median(saves), median(peer_saves))])
    _print_medians("Memory", [(memory, peer_memory)], "{:.0f} MB".format)


def _peer_in_process(bench: Workbench, peer: Path, queries: list[str]) -> tuple[list[float], float]:
    command = [peer / "bin" / "python", Path(__file__).with_name("peer.py"), bench.root]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        assert process.stdin and process.stdout
        print(json.dumps(queries), file=process.stdin, flush=True)
        return json.loads(process.stdout.readline()), private_megabytes(process.pid)


def _print_medians(
    title: str, pairs: list[tuple[float, float]], show: Callable[[float], str] = duration
) -> None:
    ours, theirs = map(median, zip(*pairs, strict=True))
    print_row(title, show(ours), show(theirs), f"{theirs / ours:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time Footnote and semble side by side.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer", type=Path, required=True, help="semble's virtual environment")
    parser.add_argument("--repeats", type=int, default=3, help="of the cold command")
    arguments = parser.parse_args()
    with workbench(arguments.folder.resolve()) as bench:
        compare(bench, arguments.peer.resolve(), arguments.repeats)


if __name__ == "__main__":
    main()
