"""The `footnote` command."""

import os
import sys
from contextlib import suppress
from typing import NoReturn

from footnote.base.interpreter import collect_seldom
from footnote.cli.exits import INTERRUPTED


def main() -> NoReturn:
    collect_seldom()
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # The caller closed it.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    code = 0
    try:
        from footnote.cli.commands import footnote

        footnote(prog_name="footnote")
    except KeyboardInterrupt:  # While the commands were loading.
        code = INTERRUPTED
    except SystemExit as ending:
        code = int(ending.code or 0)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    # All is stored by now. Python's own exit aborts if a background thread is in native code.
    os._exit(code)
