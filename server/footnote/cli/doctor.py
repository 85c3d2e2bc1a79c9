"""`footnote doctor`."""

import asyncio
from pathlib import Path

import click

from footnote.base.settings import load_settings
from footnote.cli import output
from footnote.cli.session import choose_root
from footnote.engine import Engine


def doctor(root: Path | None, as_json: bool) -> None:
    # It is never started, so nothing of the workspace is read.
    engine = Engine(load_settings(), [choose_root(root)], watch=False)
    diagnosis = asyncio.run(engine.doctor())
    output.report(as_json, diagnosis, diagnosis.report)
    if not diagnosis.ok:
        raise click.exceptions.Exit(1)
