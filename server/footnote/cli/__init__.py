"""The `footnote` command."""

import gc

# Start-up makes many objects and no garbage, so frequent collections would only delay it.
YOUNG_OBJECTS = 100_000


def main() -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    from footnote.cli.commands import footnote

    try:
        footnote(prog_name="footnote")
    finally:
        gc.freeze()  # Spares the last collection, as the process is ending.
