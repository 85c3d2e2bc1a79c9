"""`footnote index` and `footnote clear`."""

import sys
from pathlib import Path

import click

from footnote.base.errors import FootnoteError
from footnote.cli import output
from footnote.cli.output import count
from footnote.cli.progress import Progress
from footnote.cli.session import Session
from footnote.engine import Plan, Status, clear_cache


def index(dry_run: bool, yes: bool, withdraw: bool, root: Path | None, as_json: bool) -> None:
    if withdraw and (dry_run or yes):
        raise click.UsageError("--withdraw goes with neither --dry-run nor --yes.")
    # With --json, stdout holds nothing else, but the price is still shown before it is paid.
    say = output.tell if as_json else output.say
    with Session(root) as session:
        engine = session.engine
        if withdraw:
            engine.voyage.set_consent(session.root, False)
            text = f"{session.root} is no longer sent to Voyage. `footnote index` allows it again."
            return output.report(as_json, {"consent": False}, text)
        status, plan = session.wait(), None
        if status.last_error:
            output.warn(status.last_error)
        if not as_json:
            say(summary(status))
        if dry_run:
            plan = engine.voyage.plan(session.root)
            if not as_json:
                say(f"{_describe(plan, 'Would send')}\nNothing was sent.")
        elif engine.settings.voyage_api_key and status.chunks:
            plan = engine.voyage.plan(session.root)
            say(_describe(plan, "To send"))
            _upload(session, plan, yes)
            say("Voyage vectors are up to date. `footnote index --withdraw` stops later uploads.")
        if as_json:
            output.say_json(engine.details() | {"plan": plan})


def clear(vectors: bool, as_json: bool) -> None:
    freed = clear_cache(vectors)
    kept = "Stored answers" if vectors else "Stored answers and Voyage vectors"
    output.report(as_json, {"freedBytes": freed}, f"Freed {output.size(freed)}. {kept} are kept.")


def summary(status: Status) -> str:
    text = f"Indexed {count(status.files, 'file')} in {count(status.chunks, 'chunk')}."
    skipped = f" Skipped {status.skipped_count:,}: `footnote status` says why."
    return text + skipped if status.skipped_count else text


def _upload(session: Session, plan: Plan, yes: bool) -> None:
    sys.stdout.flush()
    if plan.over_cap and not yes:
        can_ask = sys.stdin.isatty() and sys.stderr.isatty()
        if not (can_ask and click.confirm("Send it all the same?", err=True)):
            raise FootnoteError(
                "Nothing was sent to Voyage, as it would pass the cap. List what it doesn't "
                "need in .footnoteignore, or run `footnote index --yes`."
            )
    session.engine.voyage.set_consent(session.root, True, plan)
    with Progress("Embedding", "chunks") as progress:
        session.engine.voyage.fill(session.root, progress.update)


def _describe(plan: Plan, verb: str) -> str:
    if not plan.chunks:
        return f"Nothing needs sending to Voyage ({plan.model})."
    price = "under $0.01" if plan.dollars < 0.01 else f"about ${plan.dollars:,.2f}"
    folders: list[tuple[str, ...]] = [
        ("", f"{folder.path}/", count(folder.files, "file"), count(folder.tokens, "token"))
        for folder in plan.largest_folders
    ]
    lines = [
        f"{verb} to Voyage ({plan.model}): {count(plan.files, 'file')}, "
        f"about {count(plan.tokens, 'token')}, {price}. The largest folders:",
        output.table(folders, "<<>>"),
    ]
    return "\n".join(
        lines
        + ["With any earlier uploads, that passes the cap (the setting uploadCapTokens)."]
        * plan.over_cap
    )
