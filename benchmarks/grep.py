"""Footnote's `grep` tool and ripgrep side by side, on the same files, in one run.

python benchmarks/grep.py FOLDER [--rg PROGRAM] [--all-files] [--pattern PATTERN]...
"""

import argparse
import asyncio
import os
import random
import re
import subprocess
import time
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median

from mcp import Client, StdioServerParameters

from workbench import FOOTNOTE, Workbench, duration, print_row, seconds, workbench

# Selective, and with no whole identifier.
PATTERNS = (
    "connection (reset|refused) by",
    "(?i)fixme.*race",
    "should n(ever|ot) happen",
    r"(?i)time[d -]+out wait\w+",
    r"[Ii]nvalid \w+ length",
    r"\w+_retry_(count|limit)",
    "(?i)deadlock|livelock",
)
REPEATS = 5
# A pattern that matches in more files is reported apart.
SELECTIVE_FILES = 100
_PHRASE = re.compile(r"\b[a-z]([a-z]{3,}) [a-z]+ ([a-z]{3,})[a-z]\b")
_TOTAL = re.compile(r"(?:In all,|At least) ([\d,]+) matching lines? in ([\d,]+) file")


def drawn_patterns(bench: Workbench, count: int) -> list[str]:
    """Three words of the code in a row: the middle one is left open, and the others are cut."""
    chance = random.Random(0)
    found = (
        _PHRASE.findall(file.read_text(errors="replace"))
        for file in chance.sample(bench.files, min(len(bench.files), 20 * count))
    )
    return [r" \w+ ".join(chance.choice(phrases)) for phrases in found if phrases][:count]


async def compare(bench: Workbench, rg: str, patterns: list[str]) -> None:
    def ripgrep(*arguments: str) -> str:
        # The workbench holds only files that Footnote's rules let in.
        command = [rg, "--no-ignore", "--hidden", "--max-filesize=10000000", *arguments, "."]
        return subprocess.run(command, cwd=bench.root, capture_output=True).stdout.decode("latin-1")

    bench.run(FOOTNOTE, "index")
    arguments = ["mcp", "--root", str(bench.root)]
    server = StdioServerParameters(command=FOOTNOTE, args=arguments, env=dict(os.environ))
    print_row("Pattern", "Lines, files", "Footnote", "ripgrep", "Times faster")
    ratios: dict[str, list[float]] = defaultdict(list)
    async with Client(server) as client:
        await client.call_tool("grep", {"pattern": "warm up"})
        for pattern in patterns:
            ours, theirs = [], []
            for _ in range(REPEATS):
                started = time.perf_counter()
                result = await client.call_tool("grep", {"pattern": pattern})
                ours.append(time.perf_counter() - started)
                theirs.append(seconds(ripgrep, "--line-number", "-e", pattern))
            assert not result.is_error, result
            total = _TOTAL.search("\n".join(getattr(part, "text", "") for part in result.content))
            found = [int(number.replace(",", "")) for number in total.groups()] if total else [0, 0]
            counts = ripgrep("--count", "--no-filename", "-e", pattern).split()
            expected = [sum(map(int, counts)), len(counts)]
            matches = f"{found}" if found == expected else f"{found}, but ripgrep has {expected}"
            ratio = median(theirs) / median(ours)
            ratios["selective" if len(counts) <= SELECTIVE_FILES else "other"].append(ratio)
            times = duration(median(ours)), duration(median(theirs)), f"{ratio:.1f}x"
            print_row(f"`{pattern}`".replace("|", r"\|"), matches, *times)
    for kind, values in ratios.items():
        title = f"Geometric mean of {len(values)} {kind} patterns"
        print_row(title, "", "", "", f"{geometric_mean(values):.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time Footnote's grep and ripgrep side by side.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rg", default="rg", help="the ripgrep program")
    parser.add_argument("--all-files", action="store_true", help="not only source files")
    parser.add_argument("--pattern", action="append", help="in place of the usual ones")
    arguments = parser.parse_args()
    with workbench(arguments.folder.resolve(), source_only=not arguments.all_files) as bench:
        patterns = arguments.pattern or [*PATTERNS, *drawn_patterns(bench, 12)]
        asyncio.run(compare(bench, arguments.rg, patterns))


if __name__ == "__main__":
    main()
