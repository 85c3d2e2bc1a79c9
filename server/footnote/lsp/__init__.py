"""The language server. No other package knows LSP types."""

import os
from typing import NoReturn

from footnote.base.interpreter import importing, switch_threads_often
from footnote.lsp.stdio import claim_stdio


def serve() -> NoReturn:
    """Serve one editor on stdio, until it says to exit or goes away."""
    reader, writer = claim_stdio()
    with importing():
        import asyncio

        from footnote.engine import import_for_answers
        from footnote.lsp.server import Server

        import_for_answers()
    switch_threads_often()

    async def session() -> int:
        return await Server().run(reader, writer)

    # All is stored by the end. A normal exit would wait for threads that are blocked in a read.
    os._exit(asyncio.new_event_loop().run_until_complete(session()))
