"""Tries each outside service with none of the user's code, for a report that can be shared."""

import asyncio
import os
import platform
import re
import tempfile
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from footnote import __version__
from footnote.answers.trial import try_claude
from footnote.base.errors import FootnoteError
from footnote.base.printable import one_line
from footnote.base.settings import Settings
from footnote.evidence import gate
from footnote.git.run import GitMissing, run
from footnote.voyage import client as voyage
from footnote.workspace.files import find_repository
from footnote.workspace.rules import Rules
from footnote.workspace.watch import Watcher

WATCH_SECONDS = 10
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD")
_LOGIN = re.compile(r"(?<=://)[^/\s]*@")

Outcome = Literal["ok", "off", "failed"]


@dataclass(frozen=True)
class Check:
    name: str
    outcome: Outcome
    detail: str


@dataclass(frozen=True)
class Diagnosis:
    ok: bool
    checks: tuple[Check, ...]
    report: str


class _Off(Exception):
    """It is optional, and is not set up."""


async def diagnose(settings: Settings, roots: list[Path]) -> Diagnosis:
    trials: dict[str, Callable[[], str]] = {
        "Masking": _masking,
        "Claude": lambda: " ".join(asyncio.run(try_claude(settings))),
        "Voyage": lambda: _voyage(settings),
        "Team": lambda: _team(settings),
        "Git": lambda: _git(roots),
        "Watcher": _watcher,
    }

    def check(name: str) -> Check:
        outcome: Outcome = "ok"
        try:
            detail = trials[name]()
        except (_Off, FootnoteError) as error:
            outcome, detail = "off" if isinstance(error, _Off) else "failed", str(error)
        except Exception as error:  # The other checks still belong in the report.
            outcome, detail = "failed", repr(error)
        return Check(name, outcome, _without_secrets(detail, settings))

    checks = await asyncio.gather(*(asyncio.to_thread(check, name) for name in trials))
    sdks = ", ".join(f"{name} {version(name)}" for name in ("anthropic", "voyageai", "pygls"))
    rows = [f"Footnote {__version__}, Python {platform.python_version()}, {platform.platform()}"]
    rows += [sdks, "", *(f"{c.outcome:<7}{c.name:<9}{c.detail}" for c in checks)]
    return Diagnosis(all(c.outcome != "failed" for c in checks), tuple(checks), "\n".join(rows))


def _masking() -> str:
    gate.check()
    return "A known sample was masked."


def _voyage(settings: Settings) -> str:
    if not settings.voyage_api_key:
        raise _Off("VOYAGE_API_KEY is not set.")
    return voyage.check(settings)


def _team(settings: Settings) -> str:
    if not settings.team_url:
        raise _Off("FOOTNOTE_TEAM_URL is not set.")
    from footnote.team import Team

    with closing(Team(settings)) as team:
        return f"The database answered. Published repositories: {len(team.repositories()):,}."


def _git(roots: list[Path]) -> str:
    if not (tops := list(filter(None, map(find_repository, roots)))):
        raise _Off("The workspace is in no repository.")
    try:
        shallow = [run(top, "rev-parse", "--is-shallow-repository").strip() for top in tops]
    except GitMissing as error:
        raise _Off(f"{error} Only answers about history need it.") from None
    return "Git reads the repository." + " It is a shallow clone." * (b"true" in shallow)


def _watcher() -> str:
    heard = threading.Event()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        with closing(Watcher(Rules(folder), lambda path: heard.set())) as watcher:
            watcher.start()
            watcher.watch_folder("")
            if watcher.mode == "polling":
                return "File events are not to be had, so folders are polled."
            heard.clear()
            (folder / "new.txt").write_text("new")
            if not heard.wait(WATCH_SECONDS):
                raise FootnoteError("A new file brought no event, so saves may go unnoticed.")
    return "A new file was noticed."


def _without_secrets(text: str, settings: Settings) -> str:
    """A server's own words may quote the key that it refused."""
    secrets = [settings.anthropic_api_key, settings.voyage_api_key, settings.anthropic_workspace_id]
    secrets += [value for name, value in os.environ.items() if _SECRET_NAME.search(name)]
    text = unquote(text)
    for secret in sorted((s for s in secrets if s and len(s) >= 6), key=len, reverse=True):
        text = text.replace(unquote(secret), gate.MASK)
    text = _LOGIN.sub("", text).replace(str(Path.home()), "~")
    try:
        return one_line(gate.mask(text), 600)
    except FootnoteError as error:  # The gate itself has failed, so nothing else is shown.
        return str(error)
