"""What the speed benchmarks share: a scratch copy of a folder, an empty home, and queries."""

import os
import platform
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from footnote.index.words import split_identifier
from footnote.languages import language_of
from footnote.workspace.rules import Rules
from footnote.workspace.scan import scan

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support.claude import Claude
from support.engine import open_engine
from support.git import commit_all
from support.home import home_variables, leave_home
from support.lsp import Editor, at
from support.programs import FOOTNOTE
from support.voyage import VoyageStandIn

__all__ = [
    "FOOTNOTE",
    "Claude",
    "Editor",
    "VoyageStandIn",
    "at",
    "commit_all",
    "leave_home",
    "open_engine",
]

# semble skips larger files.
LARGEST_SOURCE_FILE = 1_000_000
REPORT_CHARACTERS = 20_000
_PROSE = re.compile(r"(?<![\w.])[A-Za-z][a-z]*(?: [a-z]+){4,9}(?![\w(])")
_NAME = re.compile(r"\b(?:def|class|struct|func|fn|function|void|int) ([A-Za-z]\w{7,40})\b")


@dataclass
class Workbench:
    root: Path
    files: list[Path]
    megabytes: float
    scratch: Path

    def empty_home(self) -> None:
        os.environ.update(home_variables(tempfile.mkdtemp(dir=self.scratch)))

    def run(self, *command: object, stdin: str = "") -> str:
        """The output of a command, which must succeed."""
        arguments = [str(argument) for argument in command]
        return subprocess.run(
            arguments, cwd=self.root, input=stdin, capture_output=True, text=True, check=True
        ).stdout

    def queries(self, count: int, seed: int = 0) -> list[tuple[str, str]]:
        """Distinct (kind, query) pairs from the code itself: 7 in 10 prose, 2 names, 1 both."""
        chance = random.Random(seed)
        found: dict[str, str] = {}
        for _ in range(200 * count):
            text = chance.choice(self.files).read_text(errors="replace")
            phrases, names = _PROSE.findall(text), _NAME.findall(text)
            if len(found) < count and phrases and names:
                phrase, name = chance.choice(phrases), chance.choice(names)
                place = len(found) % 10
                if place < 7:
                    found[f"{' '.join(split_identifier(name)[-2:])} {phrase}"] = "prose"
                else:
                    found[name if place < 9 else f"how does {name} {phrase}"] = "name"
            elif len(found) == count:
                break
        return [(kind, query) for query, kind in found.items()]

    def report(self, seed: int) -> str:
        """As pasted from a tracker: prose, a trace through the workspace, and code."""
        chance = random.Random(seed)
        files = chance.sample(self.files, 12)
        parts = [query for _, query in self.queries(20, seed)]
        parts += [f"    at /srv/app/{file.relative_to(self.root)}:10" for file in files]
        parts += [chance.choice(self.files).read_text(errors="replace")[:2000] for _ in range(40)]
        return "\n".join(parts)[:REPORT_CHARACTERS]

    def typical_files(self, count: int) -> list[Path]:
        """Of about 7 KB in any folder, so that the cost of a save can be compared."""
        return sorted(self.files, key=lambda file: abs(file.stat().st_size - 7000))[:count]


@contextmanager
def workbench(folder: Path, source_only: bool = True) -> Iterator[Workbench]:
    with tempfile.TemporaryDirectory() as scratch:
        leave_home(scratch)
        # The peer's model outlasts each empty home, so that no cold start is timed with a download.
        os.environ["HF_HOME"] = os.path.join(scratch, "hub")
        root, files, size = Path(scratch, "workspace").resolve(), [], 0
        for path, (_, length) in sorted(scan(Rules(folder), max_files=10**7).files.items()):
            is_source = language_of(path).is_source and length <= LARGEST_SOURCE_FILE
            if is_source or not source_only:
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(folder / path, root / path)
                files += [root / path] if is_source else []
                size += length
        bench = Workbench(root, files, size / 1e6, Path(scratch))
        bench.empty_home()
        print(f"{len(files):,} source files, {bench.megabytes:.1f} MB; {os.cpu_count()} cores,")
        print(f"{platform.machine()} {platform.system()}, Python {platform.python_version()}\n")
        yield bench


def seconds(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def private_megabytes(pid: int) -> float:
    """The resident pages that no file backs, of the process and its children. Linux only."""
    process, total = psutil.Process(pid), 0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            memory = member.memory_info()
            total += memory.rss - memory.shared
    return total / 1e6


def add_definition(file: Path, number: int) -> str:
    """Saves the file with one more line, and gives a name that only this line has."""
    name = f"zebra_marker_{number}_quokka"
    with file.open("a") as text:
        text.write(f"\n{name}(1);\n")
    return name


def save_until_searchable(editor: Any, file: Path, number: int) -> float:
    started = time.perf_counter()
    name = add_definition(file, number)
    editor.saved(file)
    passages = editor.command("search", query=name)["passages"]
    elapsed = time.perf_counter() - started
    assert any(name in passage["text"] for passage in passages), "The save was not found."
    return elapsed


def duration(value: float) -> str:
    return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.{1 if value < 0.1 else 0}f} ms"


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]
