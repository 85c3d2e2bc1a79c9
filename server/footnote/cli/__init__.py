"""The `footnote` command. It imports only what the chosen command needs."""


def main() -> None:
    import gc

    from footnote.cli.commands import footnote

    try:
        footnote(prog_name="footnote")
    finally:
        gc.freeze()  # Collecting every module on the way out would add a tenth to a search.
