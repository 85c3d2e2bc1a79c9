"""The `footnote` command."""

import gc
import os
import sys

# Start-up makes many objects and no garbage, so frequent collections would only delay it.
YOUNG_OBJECTS = 100_000
# As a shell reports a process that SIGINT or SIGPIPE ended.
INTERRUPTED, BROKEN_PIPE = 130, 141


def main() -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # The caller closed it.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    try:
        from footnote.cli.commands import footnote

        footnote(prog_name="footnote")
    except KeyboardInterrupt:  # While the commands were loading.
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()  # Spares the last collection, as the process is ending.
