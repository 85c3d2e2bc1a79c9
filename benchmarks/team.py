"""Time searching and publishing through PostgreSQL, on the source files of any large folder.

    python benchmarks/team.py FOLDER postgresql://...

The folder is cut into repositories, which are published into one schema for each size. The schemas
are left in the database, so a second run goes straight to timing.
"""

import argparse
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import product
from pathlib import Path

import psycopg
from psycopg import sql
from psycopg.conninfo import make_conninfo

from footnote.base.settings import Settings
from footnote.languages import language_of
from footnote.team import Team, search
from footnote.team.candidates import Query
from footnote.team.database import Database

REPOSITORY_BYTES = 4_000_000
LARGEST_FILE = 300_000
COMMENT = re.compile(r"^\s*(?:/?\*+|//+|#) ((?:[A-Za-z]+,? ){3,9}[A-Za-z]+)", re.MULTILINE)


def cut(folder: Path) -> Iterator[list[Path]]:
    """Groups of whole folders in a seeded order, so that every size has the same mix of code."""
    folders: dict[Path, list[Path]] = {}
    for file in sorted(folder.rglob("*")):
        if (
            language_of(file.name).is_source
            and file.is_file()
            and file.stat().st_size < LARGEST_FILE
        ):
            folders.setdefault(file.parent, []).append(file)
    group, size = [], 0
    for files in random.Random(0).sample(list(folders.values()), len(folders)):
        for file in files:
            group.append(file)
            if (size := size + file.stat().st_size) >= REPOSITORY_BYTES:
                yield group
                group, size = [], 0
    yield group


def commit(root: Path) -> None:
    identity = "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"
    for command in ("init -q", "add --all", "commit -qm Change"):
        subprocess.run(["git", *identity, *command.split()], cwd=root, check=True)


def make_repository(folder: Path, files: list[Path], root: Path) -> Path:
    for file in files:
        (copy := root / file.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    commit(root)
    return root


def in_schema(url: str, schema: str) -> Settings:
    with psycopg.connect(url) as connection:
        connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
        connection.execute(sql.SQL("CREATE SCHEMA IF NOT EXISTS {}").format(sql.Identifier(schema)))
    url = make_conninfo(url, options=f"-csearch_path={schema},public")
    return Settings(team_url=url, team_deadline_seconds=60)


def grow(settings: Settings, folder: Path, groups: list[list[Path]], size: int) -> int:
    with closing(Team(settings)) as team:
        published = team.repositories()
        documents = sum(repository.documents for repository in published)
        for number in range(len(published), len(groups)):
            if documents >= size:
                break
            with tempfile.TemporaryDirectory() as temporary:
                root = make_repository(folder, groups[number], Path(temporary, f"part{number}"))
                documents += team.publish(root).documents
    return documents


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def time_searches(sizes: dict[int, Settings], queries: list[str]) -> None:
    """The sizes take turns, so that other work on the machine slows them alike."""
    times: dict[tuple[int, str], list[float]] = {}
    with ExitStack() as stack:
        clients = {
            documents: (
                stack.enter_context(closing(Team(settings))),
                stack.enter_context(closing(Database(settings.team_url or ""))),
            )
            for documents, settings in sizes.items()
        }
        for query, (documents, (team, bare)) in product(queries, clients.items()):
            fetch = partial(search.fetch, query=Query(query), limit=10, checkouts=[])
            whole = seconds(partial(team.search, query, 10, []))
            times.setdefault((documents, "whole search"), []).append(whole)
            in_database = seconds(partial(bare.read, fetch, 60))
            times.setdefault((documents, "of which SQL"), []).append(in_database)
    for (documents, part), values in times.items():
        cuts = statistics.quantiles([1000 * value for value in values], n=20)
        print(f"{documents:9,} documents, {part}: p50 {cuts[9]:.0f} ms, p95 {cuts[18]:.0f} ms")


def time_publishing(settings: Settings, folder: Path, files: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as temporary, closing(Team(settings)) as team:
        root = make_repository(folder, files, Path(temporary, "timed"))
        full = seconds(partial(team.publish, root))
        changes = []
        for file in random.Random(0).sample(files, min(5, len(files))):
            with (root / file.relative_to(folder)).open("a") as changed:
                changed.write("\n")
            commit(root)
            changes.append(seconds(partial(team.publish, root)))
        documents = team.publish(root).documents
        team.remove("timed")
    print(
        f"publishing {len(files):,} files, {documents:,} documents: {full:.1f} s; "
        f"one changed file: {statistics.median(changes):.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("url", help="a database that is free for experiments")
    parser.add_argument("--sizes", type=int, nargs="+", default=[25_000, 250_000])
    parser.add_argument("--queries", type=int, default=200)
    arguments = parser.parse_args()
    folder, groups = arguments.folder, list(cut(arguments.folder))

    sizes = {}
    for size in arguments.sizes:
        settings = in_schema(arguments.url, f"benchmark_{size}")
        sizes[grow(settings, folder, groups, size)] = settings
    # Comments stand in for questions. They come from code that every size holds.
    texts = (file.read_text(errors="replace") for file in groups[0])
    comments = sorted({comment for text in texts for comment in COMMENT.findall(text)})
    time_searches(sizes, random.Random(0).sample(comments, min(arguments.queries, len(comments))))
    time_publishing(in_schema(arguments.url, "benchmark_publishing"), folder, groups[0])


if __name__ == "__main__":
    main()
