"""`footnote index` and `footnote clear`."""

import sys
from collections.abc import Callable
from pathlib import Path

import click

from footnote.base.errors import FootnoteError
from footnote.base.printable import one_line
from footnote.cli import output
from footnote.cli.output import count
from footnote.cli.progress import Progress
from footnote.cli.session import Session
from footnote.engine import Plan, Status, clear_cache

FILES_SHOWN = 10


def index(dry_run: bool, yes: bool, withdraw: bool, root: Path | None, as_json: bool) -> None:
    if withdraw and (dry_run or yes):
        raise click.UsageError("--withdraw goes with neither --dry-run nor --yes.")
    # With --json, stdout holds nothing else, but the price is still shown before it is paid.
    say = output.tell if as_json else output.say
    with Session(root) as session:
        engine = session.engine
        if withdraw:
            engine.voyage.refuse(session.root)
            text = f"{session.root} is no longer sent to Voyage. `footnote index` allows it again."
            return output.report(as_json, {"consent": False}, text)
        status, plan = session.wait(), None
        if status.last_error:
            output.warn(status.last_error)
        output.warn(*status.notices)
        if not as_json:
            say(summary(status))
        if dry_run:
            plan = engine.voyage.plan(session.root)
            if not as_json:
                if plan.once_excluded:
                    say(f"{_once_excluded(plan)}\nThe figures below include them.")
                say(f"{_describe(plan, 'Would send')}\nNothing was sent.")
        elif engine.settings.voyage_api_key and status.chunks:
            plan = _choose_plan(session, yes, say)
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


def _choose_plan(session: Session, yes: bool, say: Callable[[str], None]) -> Plan:
    """Merely running the command again is no yes to what a rule has excluded."""
    voyage = session.engine.voyage
    plan = voyage.plan(session.root, "all" if yes else "none")
    if not yes and voyage.measure().held:
        offer = voyage.plan(session.root)
        say(_once_excluded(offer))
        if _confirm("Send them to Voyage too?"):
            return offer
        output.warn("The files that were excluded stay local. `footnote index --yes` sends them.")
    elif plan.once_excluded:
        say(_once_excluded(plan))
    return plan


def _once_excluded(plan: Plan) -> str:
    paths = plan.once_excluded
    lines = [f"Since you allowed Voyage, a rule has stopped excluding {count(len(paths), 'file')}:"]
    lines += [f"  {one_line(path)}" for path in paths[:FILES_SHOWN]]
    more = len(paths) - FILES_SHOWN
    return "\n".join(lines + [f"  and {more:,} more"] * (more > 0))


def _confirm(question: str) -> bool:
    sys.stdout.flush()
    return sys.stdin.isatty() and sys.stderr.isatty() and click.confirm(question, err=True)


def _upload(session: Session, plan: Plan, yes: bool) -> None:
    if plan.over_cap and not yes and not _confirm("Send it all the same?"):
        raise FootnoteError(
            "Nothing was sent to Voyage, as it would pass the cap. List what it doesn't "
            "need in .footnoteignore, or run `footnote index --yes`."
        )
    sys.stdout.flush()
    session.engine.voyage.allow(session.root, plan)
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
