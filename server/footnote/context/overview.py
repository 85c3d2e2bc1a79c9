"""For a question about the whole project: its description, and a map of what matters most in it.

Such a question has no words that a search could find these by.
"""

import re

from footnote.base.text import some
from footnote.context.provider import Sources
from footnote.evidence.budget import Budget
from footnote.languages import language_of
from footnote.navigate.excerpts import excerpt
from footnote.navigate.landmarks import landmarks

README_LINES = 100
MOST_MODULES = 25
NAMES_PER_MODULE = 6
# So many modules show the opening of their main definition.
OPENED_MODULES = 12
OPENING_LINES = 30
# Shares of the budget, which leave room for whatever the question's words do find.
README_SHARE = 0.25
SHARE = 0.6

_WHOLE = "(project|repo|repository|code ?base|code|workspace|app|application|library|system)"
_ABOUT_THE_WHOLE = re.compile(
    r"\b(what('s| is| does)|explain|describe|summari[sz]e|understand|new to|through|around"
    r"|(overview|tour|map|architecture|structure|layout|purpose|parts|modules|components) of)"
    rf" (this|the|my|our) (whole |entire )?{_WHOLE}( (do|about|for))?\s*([.,;:?!]|and\b|to me\b|$)"
    rf"|\bhow (is|does) (this|the|my|our) {_WHOLE} (organi[sz]ed|structured|laid out|work\W*$|fit)"
    r"|\b((i'm|i am) new( here)?\W+)?"
    r"where (do|should|would|can|to) (i |we |one )?(start|begin)( reading| looking)?"
    rf"(\W*$|( in| with)? (this|the) {_WHOLE}|,| if i)"
    r"|\b(overall|high.level|general) (architecture|structure|design|overview)\W*$"
    r"|(^|\b(an|the) )(overview|architecture|big picture)\W*$"
    r"|\bmain (modules|components|parts|entry points)(\W*$| (and|here)\b)",
    re.IGNORECASE,
)
# A request comes early, and the pattern must not be run over a pasted log.
_READ_CHARACTERS = 300


def beyond_overview(text: str) -> str | None:
    """What else a question says, if it asks about the whole project."""
    found = _ABOUT_THE_WHOLE.search(text[:_READ_CHARACTERS])
    return text[: found.start()] + " " + text[found.end() :] if found else None


def _is_readme(path: str) -> bool:
    is_named = path[:1] in "Rr" and re.fullmatch(r"(?i)readme(\.\w+)?", path)
    return bool(is_named) and language_of(path).purpose == "prose"


def add_overview(sources: Sources, budget: Budget) -> None:
    snapshot = sources.snapshot
    names = {path for part in snapshot.parts for path in part.segment.paths if _is_readme(path)}
    for file in (file for name in sorted(names) for file in snapshot.find(name)):
        if file.chunks and (document := snapshot.document(file)):
            readme = document.passage(1, README_LINES, reason="describes the project")
            budget.add_opening(readme, README_SHARE)
    modules, rows = landmarks(snapshot, MOST_MODULES), []
    for symbols in modules:
        source = symbols[0].source
        name = sources.roots.name(source.root, source.path) if source.root else source.path
        rows.append(f"{name}: {some([s.definition.name for s in symbols], NAMES_PER_MODULE)}")
    if rows:
        heading = "The main modules and their definitions, by how much the other code names them:"
        budget.note("\n".join([heading, *rows]))
    for main, *_ in modules[:OPENED_MODULES]:
        if main.source.document.uri:
            budget.add(excerpt(main, OPENING_LINES, "one of the project's main definitions"), SHARE)
