"""The commands and their options."""

import click

from footnote import __version__


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="footnote %(version)s")
def footnote() -> None:
    """Ask Claude about your code, and get answers with true file and line references."""


@footnote.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some clients add it.
def lsp() -> None:
    """Run the language server on standard input and output."""
    from footnote.lsp import serve

    serve()
