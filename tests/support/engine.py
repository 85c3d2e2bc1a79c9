"""An engine in the test's own process."""

import asyncio
from contextlib import contextmanager

from footnote.base.settings import Settings
from footnote.engine import Engine, Question


@contextmanager
def open_engine(*roots, watch=False, **settings):
    engine = Engine(Settings(**settings), roots, watch=watch)
    engine.start()
    try:
        asyncio.run(engine.wait())
        yield engine
    finally:
        engine.close()


def search(engine, query, **options):
    return asyncio.run(engine.search(query, **options)).passages


def context(engine, question, place=None):
    return asyncio.run(engine.context(Question(question, place))).passages


def settled(engine):
    return asyncio.run(engine.wait())
