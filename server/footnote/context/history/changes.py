"""The changes that a question is about, with the functions that they touch and who calls those."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest

from footnote.base.errors import FootnoteError
from footnote.base.text import some
from footnote.base.uris import to_path
from footnote.context.history.comparison import ChangedFile, Comparison
from footnote.context.history.repositories import Repositories
from footnote.context.provider import Provider, Sources
from footnote.context.question import REVIEW
from footnote.evidence.budget import Budget
from footnote.evidence.document import Document
from footnote.index.roles import Role
from footnote.languages import language_of
from footnote.navigate.codebase import Codebase, Symbol
from footnote.navigate.lookup import references
from footnote.navigate.related import SAMPLE, add_callers
from footnote.navigate.resolve.resolver import Resolver
from footnote.syntax.parse import outline

MOST_FUNCTIONS = 20
MOST_ORPHANS = 3
FREE_PASSAGES = 10
# Shares of the budget, in the order in which they are taken.
SUMMARY_SHARE, HUNK_SHARE, MESSAGE_SHARE, FUNCTION_SHARE, LAST_SHARE = 0.2, 0.7, 0.75, 0.85, 0.97
SEARCH_SHARE = 0.25
# In characters. Every file gets this much of a hunk before any gets more.
LEAST_OPENING = 1500
LONGEST_FUNCTION = 5000


class Changes(Provider):
    def fill(self, budget: Budget) -> None:
        if (base := self.question.diff) is not None:
            uri = self.selection.document.uri if self.selection else None
            add_changes(self.sources, base, uri, self.question.paths, budget)
            # A search for "review my changes" would only find the changelog.
            is_review = self.question.text.lower().rstrip(".") == REVIEW.lower().rstrip(".")
            budget.leave_only(0 if is_review else SEARCH_SHARE)


def add_changes(
    sources: Sources, base: str, uri: str | None, paths: Sequence[str], budget: Budget
) -> None:
    """An empty `base` is the default branch. `uri` chooses among repositories."""
    repositories = Repositories(sources.index, sources.settings)
    if uri and to_path(uri):
        pasts = [repositories.of_uri(uri)[0]]
    else:
        pasts = repositories.of_workspace(sources)
    comparisons, failures = [], []
    for past in pasts:
        try:
            comparisons.append(Comparison(sources, past, base, paths))
        except FootnoteError as error:
            failures.append(f"{past.root.name}: {error}" if pasts[1:] else str(error))
    # Folders that share a repository share its notices and its commits.
    notices = [*failures, *dict.fromkeys(notice for each in comparisons for notice in each.notices)]
    if not (files := [file for each in comparisons for file in each.files]):
        where = f" in {', '.join(paths)}" if paths else ""
        nothing = [f"Nothing{where} has changed since {each.since}." for each in comparisons[:1]]
        raise FootnoteError(" ".join([*nothing, *notices]))
    budget.notices += notices
    since = ", ".join(dict.fromkeys(each.since for each in comparisons))
    title = f"The changes are all those since {since}, whether or not committed or saved."
    budget.note(summary(title, [f"{file.name}: {file.about}" for file in files], budget))

    budget.allow_more(sum(len(hunk) for file in files for hunk in file.hunks) - FREE_PASSAGES)
    _add_hunks(files, budget, HUNK_SHARE)
    messages = {message.name: message for each in comparisons for message in each.messages()}
    for message in messages.values():
        budget.add(message, MESSAGE_SHARE)
    # A removal counts as a change to the line before it.
    ranges = ([(e.new.start + bool(e.new), e.new.stop) for e in file.edits] for file in files)
    _add_orphans(sources, files, budget)
    touched = [(file.now, lines) for file, lines in zip(files, ranges, strict=True) if file.now]
    add_functions(sources, touched, budget)
    if cut := _add_hunks(files, budget, LAST_SHARE):
        budget.notices.append(
            f"The diff is too large to send whole, so this has a summary of it, and leaves out "
            f"some or all of the changes to {some(cut)}. The `diff` tool can read them by path."
        )


def summary(title: str, rows: Sequence[str], budget: Budget) -> str:
    room, lines = int(budget.total * SUMMARY_SHARE), [f"{title} Files: {len(rows):,}."]
    for number, row in enumerate(rows):
        if (room := room - len(row) - 1) < 0:
            lines.append(f"And {len(rows) - number:,} more.")
            break
        lines.append(row)
    return "\n".join(lines)


def _add_hunks(files: Sequence[ChangedFile], budget: Budget, share: float) -> list[str]:
    """A hunk of each file in turn. Gives the files that are not wholly there."""
    size = max(LEAST_OPENING, budget.room(share) // (2 * len(files)))
    for hunk in filter(None, chain(*zip_longest(*(file.hunks for file in files)))):
        for passage in hunk:
            budget.add(passage.opening(size) or passage, share)
    cut = []
    for file in files:
        passages = [passage for hunk in file.hunks for passage in hunk if passage.text.strip()]
        if file.is_over_the_limit or not all(budget.add_opening(p, share) is p for p in passages):
            cut.append(file.name)
    return cut


def _add_orphans(sources: Sources, files: Sequence[ChangedFile], budget: Budget) -> None:
    """The code that still names a function which the changes took away."""
    codebase = Codebase(sources.snapshot)

    def names() -> Iterator[str]:
        for file in files[:MOST_FUNCTIONS]:
            if (then := file.then) and (removed := {n + 1 for e in file.edits for n in e.old}):
                for d in outline(then.text, language_of(then.path)).definitions:
                    if d.kind == "function" and d.line in removed and not codebase.defining(d.name):
                        yield d.name

    for name in islice(filter(str.isidentifier, names()), MOST_FUNCTIONS):
        for passage in references(sources.snapshot, name).passages[:MOST_ORPHANS]:
            reason = f"names {name}, which the changes remove"
            budget.add(replace(passage, reason=reason), FUNCTION_SHARE)


def add_functions(
    sources: Sources, files: Sequence[tuple[Document, list[tuple[int, int]]]], budget: Budget
) -> None:
    """Those at these lines. What is removed lay between two, which its function holds both of."""
    codebase, changed = Codebase(sources.snapshot), dict[Symbol, Document]()
    for now, touched in files:
        source = codebase.adopt(now)
        for definition in source.outline.definitions:
            if definition.kind == "function" and any(
                first <= definition.end and definition.start <= last for first, last in touched
            ):
                changed[Symbol(source, definition)] = now
        if len(changed) > MOST_FUNCTIONS:
            break
    resolver, symbols = Resolver(codebase), list(changed)[:MOST_FUNCTIONS]
    for symbol in symbols:
        d = symbol.definition
        whole = changed[symbol].passage(d.start, d.end, d.symbol, f"{d.symbol} is changed")
        if len(whole.text) <= LONGEST_FUNCTION:
            budget.add(whole, FUNCTION_SHARE)
    called = [symbol for symbol in symbols if symbol.source.role != Role.TEST]
    sampled = [
        s.definition.symbol for s in called if not add_callers(codebase, resolver, s, budget)
    ]
    if len(changed) > MOST_FUNCTIONS:
        budget.notices.append(
            f"Only the first {MOST_FUNCTIONS} changed functions bring their callers."
        )
    if sampled:
        budget.notices.append(SAMPLE.format(some(sampled)))
