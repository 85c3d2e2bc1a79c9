"""Messages for the user, and the log."""

import asyncio
import logging
import sys

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from footnote.base.printable import one_line

LONGEST_MESSAGE = 1000


def plain(text: str) -> str:
    """One line that stays text. VS Code makes links in messages live, `command:` ones too."""
    return one_line(text, LONGEST_MESSAGE).replace("](", "] (")


def tell(server: LanguageServer, kind: types.MessageType, text: str) -> None:
    server.window_show_message(types.ShowMessageParams(type=kind, message=plain(text)))


class Warnings(logging.Handler):
    """Shows each warning once, from whichever thread logs it."""

    def __init__(self, server: LanguageServer) -> None:
        super().__init__(logging.WARNING)
        self._server, self._loop = server, asyncio.get_running_loop()
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        self._loop.call_soon_threadsafe(self.show, record.getMessage())

    def show(self, text: str) -> None:
        if text not in self._shown:
            self._shown.add(text)
            tell(self._server, types.MessageType.Warning, text)


def start_logging(warnings: Warnings) -> None:
    logging.basicConfig(stream=sys.stderr, format="%(asctime)s %(name)s: %(message)s")
    # pygls logs whole messages, which hold keys and the text of files.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    logging.getLogger("footnote").setLevel(logging.INFO)
    logging.getLogger("footnote").addHandler(warnings)
