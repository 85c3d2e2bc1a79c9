"""The commands and their options. Each imports what it needs only when it runs."""

import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from footnote import __version__
from footnote.base.errors import FootnoteError
from footnote.base.interpreter import importing
from footnote.cli import output
from footnote.cli.exits import BROKEN_PIPE, INTERRUPTED

Command = Callable[..., None]

root_option = click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="The workspace. Default: the enclosing repository, else the current folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
in_option = click.option(
    "--in", "folders", multiple=True, metavar="DIR", help="Look only here. Can be repeated."
)
file_argument = click.argument("file", type=click.Path(dir_okay=False, path_type=Path))


def words(argument: str) -> str:
    """Bytes that the locale could not read are taken as UTF-8."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


def common_options(command: Command) -> Command:
    return root_option(json_option(command))


def load_for_search() -> None:
    """Imports are most of a search command's time, and its tokenizer is most of the rest."""
    from footnote.base.background import in_background
    from footnote.base.tokenizer import load_tokenizer

    in_background(load_tokenizer)
    with importing():
        import_module("footnote.cli.session")


class Footnote(click.Group):
    """Every failure ends as one message, and no traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except (KeyboardInterrupt, click.Abort):
            output.tell("Interrupted.")
            ctx.exit(INTERRUPTED)
        except (FootnoteError, OSError) as error:
            if isinstance(error, BrokenPipeError):
                ctx.exit(BROKEN_PIPE)
            output.tell(str(error), label="Error")
            ctx.exit(1)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=Footnote, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="footnote %(version)s")
@click.pass_context
def footnote(context: click.Context) -> None:
    """Ask Claude about your code, and get answers with true file and line references.

    \b
      footnote ask "where are failed jobs retried?"
      footnote ask "why the lock?" src/queue.py:40-62
      footnote search "retry backoff"
    """
    # The servers speak a protocol on the standard streams, and report warnings in their own way.
    if context.invoked_subcommand not in ("lsp", "mcp"):
        output.prepare()


@footnote.command()
@click.argument("question", type=words, required=False, metavar="QUESTION")
@click.argument("places", nargs=-1, metavar="[PATH[:START[-END]]]...")
@in_option
@click.option(
    "--diff",
    is_flag=False,
    flag_value="",
    metavar="[BASE]",
    help="Ask about the changes since BASE, or since this branch left the default one.",
)
@click.option("--continue", "-c", "follow_up", is_flag=True, help="Follow up on the last answer.")
@click.option("--conversation", metavar="ID", help="Follow up in this conversation.")
@click.option("--model", metavar="NAME", help="The model for this question.")
@click.option("--dry-run", is_flag=True, help="Show the request and its price, and send nothing.")
@click.option("--no-stdin", is_flag=True, help="Leave standard input alone, and attach nothing.")
@common_options
def ask(**options: Any) -> None:
    """Ask about the workspace, files, lines, or what is piped in.

    PATH:START alone means the definition around that line. A QUESTION of "-" is read from standard
    input. Without Claude credentials, this shows the passages that would have been sent. With
    --diff and no QUESTION, it asks for a review.
    """
    load_for_search()
    from footnote.cli.asking import ask

    ask(**options)


@footnote.command()
@click.argument("query", type=words)
@click.option("--limit", "-n", default=10, show_default=True, metavar="N", help="How many results.")
@in_option
@click.option("--team", is_flag=True, help="Search the team's published repositories too.")
@common_options
def search(**options: Any) -> None:
    """Find code by meaning and keywords, best first."""
    load_for_search()
    from footnote.cli.searching import search

    search(**options)


@footnote.command()
@click.argument("place", metavar="PATH:START[-END]")
@common_options
def lineage(**options: Any) -> None:
    """Show the commits that wrote some lines.

    It sees through reformatting, renames and moves between files, and needs no key.
    """
    from footnote.cli.lineage import lineage

    lineage(**options)


@footnote.command()
@click.option("--dry-run", is_flag=True, help="Show files, tokens and price, and send nothing.")
@click.option("--yes", "-y", is_flag=True, help="Send what passes the cap, or was once excluded.")
@click.option("--withdraw", is_flag=True, help="Stop sending this workspace to Voyage.")
@common_options
def index(**options: Any) -> None:
    """Update the index, and any Voyage vectors.

    Every command updates the local index, which needs no key. With VOYAGE_API_KEY set, this one
    also sends the workspace to Voyage, and allows your editor to keep it current there.
    """
    from footnote.cli.indexing import index

    index(**options)


@footnote.command()
@click.argument("path", required=False)
@common_options
def status(**options: Any) -> None:
    """Show the index's state, or why PATH is in it or not."""
    from footnote.cli.reporting import status

    status(**options)


@footnote.command()
@common_options
def doctor(**options: Any) -> None:
    """Try Claude, Voyage, the team's database, git and the watcher.

    It sends none of your code, and its report holds no secrets. It exits 1 if anything fails.
    """
    from footnote.cli.doctor import doctor

    doctor(**options)


@footnote.command()
@click.argument("action", type=click.Choice(["list", "show", "delete"]), default="list")
@click.argument("id", required=False)
@click.option("--all", "everywhere", is_flag=True, help="Take in every workspace's conversations.")
@click.option("--markdown", is_flag=True, help="Show it as Markdown, with permalinks, to share.")
@common_options
def history(**options: Any) -> None:
    """List, show or delete stored conversations.

    The start of an ID is enough, and it may be any workspace's. `show` without one shows the latest
    conversation.
    """
    from footnote.cli.asking import history

    history(**options)


@footnote.command()
@click.option("--vectors", is_flag=True, help="Also remove the Voyage vectors that you paid for.")
@common_options
def clear(**options: Any) -> None:
    """Clear the cache of every workspace. Answers are kept."""
    from footnote.cli.indexing import clear

    clear(options["vectors"], options["as_json"])


@footnote.group()
def team() -> None:
    """Share repositories through the team's PostgreSQL."""


@team.command()
@click.option("--name", metavar="NAME", help="The name to publish under, if not the default.")
@common_options
def publish(**options: Any) -> None:
    """Publish this repository's committed tree."""
    from footnote.cli.sharing import publish

    publish(**options)


@team.command("list")
@common_options
def list_published(**options: Any) -> None:
    """List the published repositories."""
    from footnote.cli.sharing import list_published

    list_published(options["as_json"])


@team.command()
@click.argument("name")
@common_options
def remove(**options: Any) -> None:
    """Remove a published repository."""
    from footnote.cli.sharing import remove

    remove(options["name"], options["as_json"])


@footnote.command()
@file_argument
@common_options
def export(**options: Any) -> None:
    """Write this workspace's Voyage vectors to FILE."""
    from footnote.cli.sharing import export_vectors

    export_vectors(**options)


@footnote.command("import")
@file_argument
@common_options
def import_(**options: Any) -> None:
    """Take Voyage vectors from an exported FILE."""
    from footnote.cli.sharing import import_vectors

    import_vectors(**options)


@footnote.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some clients add it.
def lsp() -> None:
    """Run the language server, on stdio."""
    from footnote.lsp import serve

    serve()


@footnote.command()
@root_option
def mcp(root: Path | None) -> None:
    """Serve the search tools to coding agents, on stdio."""
    from importlib.util import find_spec

    if not find_spec("mcp"):
        raise FootnoteError("The MCP server is an extra. Install footnote-lsp[mcp] to use it.")
    with importing():
        from footnote.cli.session import choose_root
        from footnote.mcp import serve

    serve(choose_root(root), is_given=root is not None)
