"""The language server. No other package knows LSP types."""

import gc
import os
import sys
from typing import NoReturn

from footnote.lsp.stdio import claim_stdio

# A reply needs the interpreter lock several times, and each time it may wait this long for a
# thread that is indexing. Python's own 5 ms would make hover stutter.
SWITCH_SECONDS = 0.0005
YOUNG_OBJECTS = 10_000


def serve() -> NoReturn:
    """Serve one editor on stdio, until it says to exit or goes away."""
    reader, writer = claim_stdio()

    # A collection stops every thread, and modules are never garbage, so keep them out of it.
    gc.disable()
    import asyncio

    from footnote.lsp.server import Server

    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    gc.enable()
    sys.setswitchinterval(SWITCH_SECONDS)

    async def session() -> int:
        return await Server().run(reader, writer)

    # All is stored by the end. A normal exit would wait for threads that are blocked in a read.
    os._exit(asyncio.new_event_loop().run_until_complete(session()))
