"""The long-lived parts of an engine: made from the settings, kept running, and reported on."""

import asyncio
import os
import shutil
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from footnote import __version__
from footnote.base import storage
from footnote.base.background import in_background
from footnote.base.interpreter import release_memory
from footnote.base.settings import Settings, config_file
from footnote.base.text import decode
from footnote.base.uris import canonical
from footnote.context.history.ahead import Ahead
from footnote.evidence import gate
from footnote.index.buffers import Cell
from footnote.index.live import Index
from footnote.index.status import PathStatus, Status
from footnote.index.words import load_lexicon
from footnote.voyage.cache import clear_vectors
from footnote.voyage.vectors import PaidVectors

if TYPE_CHECKING:
    from footnote.answers.assistant import Assistant
    from footnote.answers.history import History
    from footnote.doctor import Diagnosis
    from footnote.team import Team


class Wiring:
    """`on_change` is called, on any thread, when the status may have changed."""

    def __init__(
        self,
        settings: Settings,
        roots: Sequence[Path],
        *,
        watch: bool,
        on_change: Callable[[], None] = lambda: None,
    ) -> None:
        self.settings, self.roots = settings, [Path(os.path.abspath(root)) for root in roots]
        self._watch, self._on_change = watch, on_change
        self._is_started = False
        self._index = self._new_index()
        self._ahead = Ahead(lambda: (self._index, self.settings))
        self._connect()

    def _new_index(self) -> Index:
        def on_rules(root: Path, record: bytes) -> None:
            self.voyage.past_rules.remember(root, record)

        return Index(self.settings, self._watch, self._index_changed, on_rules)

    def _connect(self) -> None:
        self.team = open_team(self.settings) if self.settings.team_url else None
        # A new setting may replace the index.
        self.voyage = PaidVectors(self.settings, lambda: self._index, self.team, self._on_change)

    @cached_property
    def history(self) -> "History":
        from footnote.answers.history import History

        return History()

    @cached_property
    def assistant(self) -> "Assistant":
        from footnote.answers.assistant import Assistant

        return Assistant(self.settings, self.history)

    # Life cycle

    def start(self) -> None:
        self._is_started = True
        for root in self.roots:
            self._index.add_root(root)
        if self._watch:
            self.preload()
            self._ahead.index_messages()

    def preload(self) -> None:
        """Load what the first query needs, while the index catches up."""

        def load() -> None:
            load_lexicon(self.settings.local_model)
            if self._watch:
                gate.mask(decode(b"x"))
                import_module("footnote.context.gather")
                import_module("numpy.ma")  # `numpy.unique` would, during the first question.
                release_memory()

        in_background(load)

    def close(self) -> None:
        self._ahead.close()
        self._index.close()
        _disconnect(self.voyage, self.team)
        if "history" in vars(self):
            self.history.close()

    def configure(self, settings: Settings) -> None:
        if settings == self.settings:
            return
        before, self.settings = self.settings, settings
        # Closing waits for a request in flight, which the editor must not.
        in_background(partial(_disconnect, self.voyage, self.team))
        self._connect()
        self.assistant.configure(settings)
        if _index_settings(before) != _index_settings(settings):
            old, self._index = self._index, self._new_index()
            old.close()
            self._index.buffers = {uri: buffer.afresh() for uri, buffer in old.buffers.items()}
            if self._is_started:
                self.start()
        self._index_changed()

    def add_root(self, path: Path) -> None:
        if (root := Path(os.path.abspath(path))) not in self.roots:
            self.roots = [*self.roots, root]
            if self._is_started:
                self._index.add_root(root)

    def remove_root(self, path: Path) -> None:
        gone = Path(os.path.abspath(path))
        self.roots = [root for root in self.roots if root != gone]
        self._index.remove_root(gone)

    def _index_changed(self) -> None:
        if self._watch:
            self.voyage.refresh()
        self._on_change()

    # Files

    def set_buffer(self, uri: str, text: str | Sequence[Cell]) -> None:
        is_new = canonical(uri) not in self._index.buffers
        self._index.set_buffer(uri, text)
        if is_new and self._watch:
            self._ahead.trace(uri)

    def close_buffer(self, uri: str) -> None:
        self._index.set_buffer(uri, None)

    def saved(self, uri: str) -> None:
        self._index.hint(uri)

    # Status

    def status(self) -> Status:
        return self._index.status

    def explain(self, path: Path) -> PathStatus:
        from footnote.index.omissions import explain

        return explain(self._index, path)

    def details(self) -> dict[str, Any]:
        """The status and all that is slower to find out, in the camelCase of the JSON."""
        from footnote.answers.hosts import other_host
        from footnote.base.wire import to_json
        from footnote.index import omissions

        settings, status, voyage = self.settings, self.status(), self.voyage.measure()
        more = {
            "version": __version__,
            "lastError": status.last_error or voyage.error,
            "models": {
                "claude": settings.model,
                "local": settings.local_model or "built-in",
                "voyage": settings.embedding_model,
                "rerank": settings.rerank_model,
            },
            "credentials": {
                "claude": self.assistant.credentials(),
                "voyage": bool(settings.voyage_api_key),
                "team": bool(settings.team_url),
            },
            "disk": {
                "cacheFolder": storage.cache_folder(),
                "cacheBytes": storage.folder_bytes(storage.cache_folder()),
                "dataFolder": storage.data_folder(),
                "dataBytes": storage.folder_bytes(storage.data_folder()),
            },
            "advice": other_host(settings),
            "provider": settings.provider,
            "configFile": config_file(),
            **omissions.report(self._index.folders.values()),
            "voyage": voyage,
            "team": self.team.status() if self.team else None,
        }
        details: dict[str, Any] = to_json(status) | to_json(more)
        return details

    async def doctor(self) -> "Diagnosis":
        doctor = await asyncio.to_thread(import_module, "footnote.doctor")
        diagnosis: Diagnosis = await doctor.diagnose(self.settings, self.roots)
        return diagnosis

    async def wait(self) -> Status:
        await asyncio.to_thread(self._index.catch_up, None)
        return self.status()

    async def reindex(self) -> Status:
        for folder in self._index.folders.values():
            folder.hint("", distrust_stamps=True)
        return await self.wait()


def open_team(settings: Settings) -> "Team":
    from footnote.team import Team

    return Team(settings)


def clear_cache(vectors: bool = False) -> int:
    """Remove the index, and the paid vectors if asked. Answers stay. Gives the bytes freed."""
    cache, data = storage.cache_folder(), storage.data_folder()
    folders = {data} if cache.is_relative_to(data) else {cache, data}  # As it is on Windows.
    before = sum(map(storage.folder_bytes, folders))
    # By name, in case the user has made one folder serve as both.
    for folder in *cache.glob("index-*"), *cache.glob("endpoints-*"), cache / "pages":
        shutil.rmtree(folder, ignore_errors=True)
    if vectors:
        clear_vectors()
    return max(0, before - sum(map(storage.folder_bytes, folders)))


def _disconnect(voyage: PaidVectors, team: "Team | None") -> None:
    voyage.close()
    if team:
        team.close()


def _index_settings(settings: Settings) -> tuple[object, ...]:
    return (
        settings.include,
        settings.legacy_encoding,
        settings.local_model,
        settings.max_file_megabytes,
        settings.max_workspace_files,
        settings.max_workspace_megabytes,
        settings.cache_megabytes,
    )
