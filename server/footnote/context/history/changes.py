"""The changes that a question is about, with the functions that they touch and who calls those.

New lines are cut from the file as it is now, and removed ones from the file as it was, so that
each citation opens the very lines that it quotes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest

from footnote.base.errors import FootnoteError
from footnote.base.text import Unreadable, some
from footnote.base.uris import to_path, to_uri
from footnote.context.history.lineage import SHORT_MESSAGE, shortened, spans
from footnote.context.history.repositories import Repositories
from footnote.context.provider import Provider, Sources
from footnote.context.question import REVIEW
from footnote.evidence.budget import Budget
from footnote.evidence.document import Document, Passage
from footnote.evidence.origin import Change
from footnote.git.changes import find_base, working_deltas
from footnote.git.commits import Shown, why_alike, why_unread
from footnote.git.hunks import Edit, edits, hunks
from footnote.git.past import Past, masked_pair
from footnote.git.store import SUBMODULE, Delta
from footnote.index.roles import Role, role_of
from footnote.index.snapshot import is_under
from footnote.navigate.codebase import Codebase, Symbol
from footnote.navigate.related import SAMPLE, add_callers
from footnote.navigate.resolve.resolver import Resolver
from footnote.workspace.files import find_repository

MARGIN = 3
MOST_FILES = 300
MOST_FUNCTIONS = 20
MOST_MESSAGES = 10
FREE_PASSAGES = 10
# Shares of the budget, in the order in which they are taken.
SUMMARY_SHARE, HUNK_SHARE, MESSAGE_SHARE, FUNCTION_SHARE, LAST_SHARE = 0.2, 0.7, 0.75, 0.85, 0.97
SEARCH_SHARE = 0.25
# In characters. Every file gets this much of a hunk before any gets more.
LEAST_OPENING = 1500
LONGEST_FUNCTION = 5000


@dataclass
class ChangedFile:
    name: str
    # For the summary.
    about: str
    now: Document | None = None
    edits: list[Edit] = field(default_factory=list)
    # The new side of each hunk, and what it removed.
    hunks: list[list[Passage]] = field(default_factory=list)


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
    notices = [*failures, *(notice for each in comparisons for notice in each.notices)]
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
    for message in (message for each in comparisons for message in each.messages()):
        budget.add(message, MESSAGE_SHARE)
    ranges = ([(edit.new.start + 1, edit.new.stop) for edit in file.edits] for file in files)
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


def describe(past: Past, delta: Delta) -> str:
    if not (delta.old and delta.new):
        return "added" if delta.new else "deleted"
    return f"renamed from {past.name(delta.old.path)}" if delta.paths[1:] else "edited"


def by_role(delta: Delta) -> tuple[bool, bool]:
    """Source code first, and deleted files last."""
    return not delta.new, role_of(delta.path) != Role.SOURCE


class Comparison:
    """One repository's working tree and buffers, against a base."""

    def __init__(self, sources: Sources, past: Past, base: str, paths: Sequence[str]) -> None:
        self._sources, self._past = sources, past
        commit, self.since, self.notices = find_base(past.store, base)
        self._base = Shown(past, past.store.records([commit])[0]) if commit else None
        every = working_deltas(past.store, commit, self._unsaved())
        deltas = past.permitted(every)
        if commit:
            # A file that changed much as it moved to a private path is not seen to be renamed.
            hidden = past.moved_away(d.path for d in deltas if not d.new)
            deltas = [delta for delta in deltas if delta.path not in hidden]
        inside = [delta for delta in deltas if past.inside(delta.path)]
        others = (past.file(delta.path) for delta in deltas if not past.inside(delta.path))
        for count, what in (
            (len(every) - len(deltas), "excluded"),
            (
                sum(not sources.index.locate(file).folder for file in others),
                "outside the workspace",
            ),
        ):
            self.notices += [f"Changed files that are {what} are left out: {count:,}."] * (
                count > 0
            )
        wanted = (d for d in inside if is_under(past.opened_as, past.name(d.path), paths))
        self.files = list(self._read(sorted(wanted, key=by_role)))

    def messages(self) -> Iterator[Passage]:
        if self._base:
            store, span = self._past.store, f"{self._base.record.id}..HEAD"
            ids = store.git("rev-list", "--no-merges", f"-{MOST_MESSAGES}", span, "--").decode()
            store.deltas(ids.split())  # All in one run of git.
            for shown in (Shown(self._past, record) for record in store.records(ids.split())):
                if shown.witness is not None:
                    message = shown.message(shown.witness, "is among the changes")
                    yield shortened(message, SHORT_MESSAGE // 2)

    def _unsaved(self) -> Iterator[str]:
        past, parts = self._past, self._sources.snapshot.parts
        for path in (
            path for part in parts if part.root == past.opened_as for path in part.buffers
        ):
            if find_repository(past.root / path) == past.store.top:
                yield past.path_of(past.root / path)

    def _read(self, deltas: list[Delta]) -> Iterator[ChangedFile]:
        past = self._past
        unread = {delta: why_unread(past, delta) for delta in deltas}
        unread |= dict.fromkeys(deltas[MOST_FILES:], "not read, as there are too many")
        texts = past.texts(delta.old for delta, why in unread.items() if not why)
        for delta, why in unread.items():
            name = self._sources.roots.name(past.opened_as, past.name(delta.path))
            try:
                old = texts[delta.old] if delta.old and not why else ""
                if why or isinstance(old, Unreadable):
                    raise Unreadable(why or str(old))
                if file := self._compare(name, delta, old, self._now(delta)):
                    yield file
            except Unreadable as reason:
                about = f"{describe(past, delta)} ({str(reason).rstrip('.')})"
                yield ChangedFile(name, about, hunks=[[]] if why.startswith("not read") else [])

    def _now(self, delta: Delta) -> Document | None:
        if not delta.new:
            return None
        file = self._past.file(delta.path)
        if delta.new.mode == SUBMODULE or file.is_symlink():
            raise Unreadable("a link" if file.is_symlink() else "another repository")
        try:
            document = self._sources.roots.named(self._sources.index.document(to_uri(file)))
        except FootnoteError as error:
            raise Unreadable(str(error)) from None
        return replace(document, origin=Change(getattr(document.origin, "root", None)))

    def _compare(
        self, name: str, delta: Delta, old: str, now: Document | None
    ) -> ChangedFile | None:
        raw, what = now.raw if now else "", describe(self._past, delta)
        if old == raw and what == "edited":
            modes = {side.mode for side in delta if side and side.mode}
            return ChangedFile(name, "only its mode changed") if len(modes) > 1 else None
        before, after = masked_pair(old, delta.paths[0], raw, delta.path)
        if not (changes := edits(before, after)):
            return ChangedFile(name, f"{what} ({why_alike(old, raw)})")
        then = self._base.old_file(delta, before) if self._base and delta.old else None
        found = []
        for hunk in hunks(changes, MARGIN):
            added, removed = ([n + 1 for edit in hunk for n in edit[side]] for side in (1, 0))
            first, last, sides = hunk[0].new.start, hunk[-1].new.stop, []
            if now and now.lines:
                reason = f"new: {spans(added)}" if added else f"code was removed after line {first}"
                sides.append(now.passage(max(1, first + 1 - MARGIN), last + MARGIN, None, reason))
            if then and removed:
                reason = f"before the changes; removed or replaced: {spans(removed)}"
                sides.append(then.passage(removed[0], removed[-1], None, reason))
            found.append(sides)
        plus, minus = (sum(len(edit[side]) for edit in changes) for side in (1, 0))
        new = [n + 1 for edit in changes for n in edit.new] if delta.old else []
        about = f"{what}, +{plus} -{minus}" + (f"; new: {spans(new)}" if new else "")
        return ChangedFile(name, about, now, changes, found)


def _add_hunks(files: Sequence[ChangedFile], budget: Budget, share: float) -> list[str]:
    """A hunk of each file in turn. Gives the files that are not wholly there."""
    size = max(LEAST_OPENING, budget.room(share) // (2 * len(files)))
    for hunk in filter(None, chain(*zip_longest(*(file.hunks for file in files)))):
        for passage in hunk:
            budget.add(passage.opening(size) or passage, share)
    cut = []
    for file in files:
        passages = [passage for hunk in file.hunks for passage in hunk if passage.text.strip()]
        if [] in file.hunks or not all(budget.add_opening(p, share) is p for p in passages):
            cut.append(file.name)
    return cut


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
