"""The `footnote` command. Worker processes import this module again, so it imports nothing."""


def main() -> None:
    from footnote.cli.commands import footnote

    footnote(prog_name="footnote")
