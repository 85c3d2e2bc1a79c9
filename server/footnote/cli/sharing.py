"""`footnote team`, `footnote export` and `footnote import`."""

from contextlib import closing
from pathlib import Path

from footnote.base.settings import load_settings
from footnote.cli import output
from footnote.cli.output import count
from footnote.cli.progress import Progress
from footnote.cli.session import Session, choose_root
from footnote.engine import open_team


def publish(name: str | None, root: Path | None, as_json: bool) -> None:
    with closing(open_team(load_settings())) as team, Progress("Publishing", "files") as progress:
        done = team.publish(choose_root(root), progress.update, name)
    text = (
        f"Published {done.repository} at {done.commit[:7]}: {count(done.files, 'file')} "
        f"({done.changed_files:,} changed, {done.removed_files:,} removed, "
        f"{done.skipped_files:,} skipped)."
    )
    output.report(as_json, done, text)


def list_published(as_json: bool) -> None:
    with closing(open_team(load_settings())) as team:
        repositories = team.repositories()
    rows: list[tuple[str, ...]] = [
        (
            r.name,
            r.commit[:7],
            count(r.files, "file"),
            output.local_time(r.published_at),
            r.url or "",
        )
        for r in repositories
    ]
    text = output.table(rows, "<<><<") or "No repository is published."
    output.report(as_json, {"repositories": repositories}, text)


def remove(name: str, as_json: bool) -> None:
    with closing(open_team(load_settings())) as team:
        team.remove(name)
    output.report(as_json, {"removed": name}, f"Removed {name} from the team's database.")


def export_vectors(file: Path, root: Path | None, as_json: bool) -> None:
    with Session(root) as session:
        session.wait()
        written = session.engine.voyage.export(session.root, file)
    text = f"Exported {count(written, 'vector')} to {file}."
    if file.is_file():
        output.report(as_json, {"vectors": written}, text)
    else:  # A pipe or a device, which may well be the standard output.
        output.tell(text)


def import_vectors(file: Path, root: Path | None, as_json: bool) -> None:
    with Session(root) as session:
        session.wait()
        taken = session.engine.voyage.import_(file)
    output.report(as_json, {"vectors": taken}, f"Imported {count(taken, 'vector')} from {file}.")
