"""One command's use of one workspace."""

import asyncio
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from footnote.base.errors import FootnoteError
from footnote.base.settings import load_settings
from footnote.base.uris import to_path
from footnote.cli import output
from footnote.cli.progress import Progress
from footnote.engine import Engine, Lines, Status, find_root


def choose_root(root: Path | None) -> Path:
    try:
        here = Path.cwd()
    except FileNotFoundError:
        raise FootnoteError("The current folder no longer exists. Change to another.") from None
    return Path(os.path.abspath(root)) if root else find_root(here)


class Session:
    """Entering it starts to bring the index up to date."""

    def __init__(self, root: Path | None, *, stays_local: bool = False) -> None:
        self.root, settings = choose_root(root), load_settings()
        if stays_local and (settings.voyage_api_key or settings.team_url):
            settings = replace(settings, voyage_api_key=None, team_url=None)
            output.warn("Voyage and the team were not asked, so the real request may differ.")
        self.engine = Engine(settings, [self.root], watch=False)
        self._runner = asyncio.Runner()
        self.run = self._runner.run
        # Paths are read and shown from here: the current folder, if it is in the workspace.
        here, real_root = Path(os.path.realpath(".")), os.path.realpath(self.root)
        inside = here.is_relative_to(real_root)
        self._base = self.root / here.relative_to(real_root) if inside else self.root

    def __enter__(self) -> Self:
        self.engine.start()
        return self

    def __exit__(self, *exception: object) -> None:
        # The engine goes first, since the runner waits for threads that wait for the engine.
        try:
            self.engine.close()
        finally:
            self._runner.close()

    def wait(self, *, may_be_refused: bool = False) -> Status:
        """Returns once the index is up to date, having said why if it holds nothing."""
        with Progress("Indexing", "files") as progress:
            status = self.run(self._wait(progress))
        if status.state == "refused" and not may_be_refused:
            raise FootnoteError(" ".join(status.warnings))
        output.warn(*status.warnings)
        return status

    def resolve(self, name: str) -> Path:
        """A path that the user typed, from the current folder or else from the root."""
        paths = [Path(os.path.abspath(base / name)) for base in (self._base, self.root, Path())]
        return next(filter(os.path.lexists, paths), paths[0])

    def folders(self, names: Sequence[str]) -> list[str]:
        """As the engine takes them: relative to the root."""
        folders = []
        for name in names:
            path, root = self.resolve(name).resolve(), self.root.resolve()
            if not path.exists():
                raise FootnoteError(f"There is no folder named {name}.")
            if not path.is_relative_to(root):
                raise FootnoteError(f"{name} is outside the workspace, {self.root}.")
            folders.append(path.relative_to(root).as_posix())
        return [] if "." in folders else folders

    def label(self, place: Lines) -> str:
        """A file of the workspace gets a path that opens it from the current folder."""
        file = to_path(place.uri) if place.origin.opens == "file" else None
        path = place.path
        if file and (place.name == path or place.shown()["package"]):
            path = (
                os.path.relpath(file, self._base) if file.is_relative_to(self.root) else str(file)
            )
        return place.label_as(path).replace("\n", "␊")

    async def _wait(self, progress: Progress) -> Status:
        waiting = asyncio.ensure_future(self.engine.wait())
        while progress.is_wanted and not (await asyncio.wait([waiting], timeout=0.1))[0]:
            status = self.engine.status()
            progress.update(status.done, status.total)
        return await waiting
