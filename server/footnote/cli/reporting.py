"""`footnote status`."""

from pathlib import Path
from typing import Any

from footnote.base.printable import one_line
from footnote.cli import output
from footnote.cli.output import count, size
from footnote.cli.session import Session

PATHS_SHOWN = 10
VOYAGE_ADVICE = {
    "off": "Set VOYAGE_API_KEY to use it.",
    "asking": "`footnote index` offers it.",
    "declined": "`footnote index` allows it.",
    "incomplete": "`footnote index` goes on.",
    "error": "`footnote index` tries again.",
}


def status(path: str | None, root: Path | None, as_json: bool) -> None:
    with Session(root) as session:
        session.wait(may_be_refused=True)
        if path:
            verdict = session.engine.explain(session.resolve(path))
            state = "indexed" if verdict.indexed else "not indexed"
            return output.report(as_json, verdict, f"{verdict.path} is {state}: {verdict.reason}")
        details = session.engine.details()
    output.report(as_json, details, output.table(_rows(details), "<<"))


def _rows(details: dict[str, Any]) -> list[tuple[str, ...]]:
    models, disk, voyage = details["models"], details["disk"], details["voyage"]
    claude = details["credentials"]["claude"]
    claude = f"{claude} found" if claude else "not asked: ANTHROPIC_API_KEY is not set"
    embedded = f"{voyage['label']}. {VOYAGE_ADVICE.get(voyage['state'], '')}".rstrip()
    holds = f"{count(details['files'], 'file')}, {count(details['chunks'], 'chunk')}"
    return [
        ("Workspace", ", ".join(details["roots"])),
        ("Index", f"{details['state']}, {holds}"),
        ("Local model", models["local"]),
        ("Claude", f"{models['claude']}, {claude}"),
        *([("", details["advice"])] if details["advice"] else []),
        ("Voyage", f"{models['voyage']}. {embedded}"),
        *([("Reranker", models["rerank"])] if models["rerank"] else []),
        ("Team", _team(details["team"])),
        ("Cache", f"{size(disk['cacheBytes'])} in {disk['cacheFolder']}"),
        ("Data", f"{size(disk['dataBytes'])} in {disk['dataFolder']}"),
        ("Config file", details["configFile"]),
        *_left_out(details, "skipped"),
        *_left_out(details, "excluded"),
        *(("Notice", notice) for notice in details["notices"]),
        ("Last error", details["lastError"] or "none"),
    ]


def _left_out(details: dict[str, Any], field: str) -> list[tuple[str, ...]]:
    lines = [one_line(f"{e['path']} ({e['reason']})") for e in details[field][:PATHS_SHOWN]]
    if more := details[f"{field}Count"] - len(lines):
        lines.append(f"and {more:,} more")
    return [("" if row else field.title(), line) for row, line in enumerate(lines or ["none"])]


def _team(team: dict[str, Any] | None) -> str:
    if not team:
        return "off: FOOTNOTE_TEAM_URL is not set"
    state = team["error"] or f"{team['repositories']:,} published"
    return f"{team['address']}, {state}" if team["address"] else str(state)
