import asyncio
from dataclasses import replace

import pytest

from footnote.base.settings import load_settings
from footnote.engine import Engine
from footnote.voyage import pace
from support.voyage import voyage  # noqa: F401


@pytest.fixture
def open_engine(monkeypatch):
    """Opens an engine in this process, as a command does, with small batches and short waits."""
    monkeypatch.setattr(pace, "MOST_TOKENS", 400)
    monkeypatch.setattr(pace, "FIRST_WAIT_SECONDS", 0.001)
    engines = []

    def open_engine(*roots, **settings):
        settings = replace(load_settings(), **{"voyage_deadline_seconds": 60} | settings)
        engines.append(engine := Engine(settings, roots, watch=False))
        engine.start()
        asyncio.run(engine.wait())
        return engine

    yield open_engine
    for engine in engines:
        engine.close()


@pytest.fixture
def embed(open_engine):
    """Opens an engine, and does what `footnote index --yes` does for its first folder."""

    def embed(root, *others, **settings):
        engine = open_engine(root, *others, **settings)
        engine.voyage.allow(root, engine.voyage.plan(root))
        engine.voyage.fill(root)
        return engine

    return embed
