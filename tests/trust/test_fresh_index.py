"""After any series of changes, the live index equals one built from nothing."""

import asyncio
import os
import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from footnote.base.settings import Settings
from footnote.engine import Engine
from footnote.index.words import definition_term
from support.files import removes_open_files, write

FOLDERS = st.sampled_from(["a", "b", "a/b", "a/c", "b/a"])
NAMES = st.sampled_from(["x.py", "y.py", "z.md", "w.go", "a", ".env", "pyvenv.cfg"])
FILES = st.one_of(NAMES, st.builds("{}/{}".format, FOLDERS, NAMES))
PIECES = ["def send():\n    retry()\n", "class Retry:\n    limit = 3\n", "# Send\n\nretry\n", "\n"]
PIECES += ["func Send() {}\r\n", 'password = "hunter2"\n', "é = 1\n" * 300]
TEXTS = st.one_of(st.lists(st.sampled_from(PIECES), max_size=4).map("".join), st.just("\0"))
RULE_FILES = st.sampled_from(
    [".gitignore", "a/.gitignore", "b/.footnoteignore", ".footnoteignore", ".git/info/exclude"]
)
RULES = st.lists(st.sampled_from(["*.py", "!x.py", "a/", "/b", "b/*", "!b/a", "*", "!*/"]))
NUMBERS = st.integers(0, 50)


def contents(engine):
    """All that the index knows, and what a search makes of it."""

    async def gather():
        status, retriever = await engine.wait(), engine.retriever()
        snapshot = retriever.snapshot
        files = {
            file.path: (
                snapshot.document(file).text,
                snapshot.outline(file),
                snapshot.chunk_keys()[file.chunks.start : file.chunks.stop].tobytes(),
            )
            for file in snapshot.files()
        }
        found = retriever.search("send retry", limit=1000).passages
        hits = snapshot.file_hits(np.array([definition_term("send")], np.uint32))
        defining = sorted(snapshot.file_at(number).path for number in hits.owners.tolist())
        counts = status.state, status.files, status.chunks, status.skipped_count, status.last_error
        return files, {passage.path for passage in found}, defining, counts

    return asyncio.run(gather())


class Workspace(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir=Path.home())).resolve()
        self.root = write(self.folder / "root", {".git/HEAD": "", "a/x.py": PIECES[0]})
        self.buffers = {}
        self.engine = self.open(watch=True)

    def open(self, watch):
        engine = Engine(Settings(), [self.root], watch=watch)
        engine.start()
        for uri, text in self.buffers.items():
            engine.set_buffer(uri, text)
        return engine

    def pick(self, number, is_wanted):
        paths = sorted(p for p in self.root.rglob("*") if ".git" not in p.parts and is_wanted(p))
        return paths[number % len(paths)] if paths else None

    def make_room(self, path):
        """Remove whatever stands in the way, so that a folder can become a file and back."""
        for parent in filter(os.path.isfile, path.parents):
            parent.unlink()
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    @rule(path=FILES, text=TEXTS)
    def create(self, path, text):
        self.make_room(self.root / path).write_bytes(text.encode())

    @rule(number=NUMBERS, text=TEXTS)
    def edit(self, number, text):
        if file := self.pick(number, Path.is_file):
            file.write_bytes(text.encode())

    @rule(number=NUMBERS)
    def delete(self, number):
        if path := self.pick(number, Path.exists):
            self.make_room(path)

    @rule(number=NUMBERS, target_path=st.one_of(FILES, FOLDERS), folder=st.booleans())
    def move(self, number, target_path, folder):
        source, target = self.pick(number, Path.is_dir if folder else Path.is_file), target_path
        target = self.root / target
        if source and not source.is_relative_to(target) and not target.is_relative_to(source):
            source.rename(self.make_room(target))

    @rule(path=FOLDERS)
    def swap_with_the_outside(self, path):
        inside, outside, aside = self.root / path, self.folder / "outside", self.folder / "aside"
        if inside.exists():
            inside.rename(aside)
        if outside.exists():
            outside.rename(self.make_room(inside))
        if aside.exists():
            aside.rename(outside)

    @rule(path=RULE_FILES, lines=RULES)
    def change_rules(self, path, lines):
        self.make_room(self.root / path).write_text("\n".join(lines))

    @rule(path=FILES, text=TEXTS)
    def edit_buffer(self, path, text):
        self.buffers[uri := (self.root / path).as_uri()] = text
        self.engine.set_buffer(uri, text)

    @rule()
    def close_buffer(self):
        if self.buffers:
            self.engine.close_buffer(self.buffers.popitem()[0])

    @rule(path=FILES, text=TEXTS)
    def restart(self, path, text):
        self.engine.close()
        self.create(path, text)
        self.engine = self.open(watch=True)

    @rule()
    def let_it_settle(self):
        asyncio.run(self.engine.wait())

    @rule()
    def compare(self):
        live = contents(self.engine)
        empty = Path(tempfile.mkdtemp(dir=self.folder))
        with patch("footnote.base.storage.cache_folder", lambda: empty):
            fresh = self.open(watch=False)
            try:
                assert live == contents(fresh)
            finally:
                fresh.close()

    def teardown(self):
        try:
            self.compare()
        finally:
            self.engine.close()


@removes_open_files
def test_the_index_equals_a_fresh_one():
    examples = int(os.environ.get("INDEX_EXAMPLES", "25"))
    run_state_machine_as_test(
        Workspace,
        settings=settings(
            max_examples=examples,
            stateful_step_count=30,
            suppress_health_check=list(HealthCheck),
            # Threads make a failure too hard to repeat for shrinking to pay.
            phases=[Phase.generate],
        ),
    )
