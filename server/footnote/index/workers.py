"""Building large batches in worker processes, which exit as soon as the work is done.

`multiprocessing` would leave a tracker process behind, and its children import from the current
folder, which is the user's repository.
"""

import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import replace
from logging.handlers import BufferingHandler

from footnote.base.errors import FootnoteError
from footnote.base.interpreter import collect_seldom
from footnote.index.builder import Batch, Builder, Built, Recipe
from footnote.index.segment import Entry

log = logging.getLogger(__name__)

# More gain little: they share one database writer, and each holds a copy of the model.
MOST_WORKERS = 8
# How often one file may end a worker's life before it is skipped.
ATTEMPTS = 3
CRASHED = "its parser crashed"
KILLED = "the process that indexed it was killed"
_START = f"import {__name__} as w; w.serve()"


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_WORKERS)


class Workers:
    """With `helping`, this process stands in for one worker, which saves starting that one."""

    def __init__(self, builder: Builder, helping: bool) -> None:
        self._builder, self._helping = builder, threading.Semaphore(helping)
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        self._started: list[subprocess.Popen[bytes]] = []
        self._said: set[str] = set()
        self._lock = threading.Lock()
        self._stopped = False

    def build(self, batches: Sequence[Batch]) -> Generator[Built]:
        """Yields as batches finish. Closing the generator stops the workers."""
        with ThreadPoolExecutor(worker_count(), "footnote-worker") as threads:
            try:
                for done in as_completed([threads.submit(self._assign, b) for b in batches]):
                    yield from done.result()
            finally:
                self.stop()
        for process in self._started:
            with suppress(OSError), process:  # Closes its pipes and reaps it.
                pass

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for process in self._started:
                process.kill()

    def _assign(self, batch: Batch) -> list[Built]:
        if self._stopped or not self._helping.acquire(blocking=False):
            return self._build(batch)
        try:
            return [self._builder.build(batch)]
        finally:
            self._helping.release()

    def _build(self, batch: Batch, attempt: int = 1) -> list[Built]:
        process = self._take()
        if process is None:
            return []
        assert process.stdin and process.stdout
        try:
            pickle.dump((self._builder.recipe, batch), process.stdin)
            process.stdin.flush()
            result, warnings = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            return [] if self._stopped else self._after_death(process, batch, attempt)
        self._idle.put(process)
        for warning in set(warnings) - self._said:
            self._said.add(warning)
            log.warning("%s", warning)
        if isinstance(result, Exception):
            raise result
        return [result]

    def _after_death(
        self, process: subprocess.Popen[bytes], batch: Batch, attempt: int
    ) -> list[Built]:
        """Halve the batch until the one file that crashes a parser stands alone."""
        if len(self._started) > 100:
            raise FootnoteError("The index's worker processes keep dying. Is memory short?")
        if half := len(batch.files) // 2:
            halves = (replace(batch, files=f) for f in (batch.files[:half], batch.files[half:]))
            return [built for smaller in halves for built in self._build(smaller)]
        if attempt < ATTEMPTS:
            return self._build(batch, attempt + 1)
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
        path, stamp = batch.files[0]
        # A kill says nothing about the file. With no stamp, it is tried again at the next scan.
        was_killed = process.returncode in (-signal.SIGTERM, -getattr(signal, "SIGKILL", 9))
        entry = (
            Entry(path, 0, skipped=KILLED) if was_killed else Entry(path, stamp, skipped=CRASHED)
        )
        return [Built(self._builder.segment_of([entry]))]

    def _take(self) -> subprocess.Popen[bytes] | None:
        with self._lock:
            if self._stopped:
                return None
            while not self._idle.empty():
                if (process := self._idle.get()).poll() is None:
                    return process
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                # Ctrl-C is the parent's to handle, and Windows must open no console.
                process_group=0,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            self._started.append(process)
            return process


def serve() -> None:
    """Ends when its parent does, since the pipes then close."""
    collect_seldom()
    if hasattr(os, "nice"):
        os.nice(5)  # Behind the editor, yet not starved by a build that takes every core.
    logging.getLogger("footnote").addHandler(warnings := BufferingHandler(capacity=1000))
    builders: dict[Recipe, Builder] = {}
    with suppress(EOFError, OSError):
        while True:
            recipe, batch = pickle.load(sys.stdin.buffer)
            result: Built | Exception
            try:
                result = builders.setdefault(recipe, Builder(recipe)).build(batch)
            except Exception as error:
                result = error
            messages = [warning.getMessage() for warning in warnings.buffer]
            pickle.dump((result, messages), sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
            sys.stdout.buffer.flush()
    os._exit(0)
