"""What the `history` and `diff` tools find. Every result is bounded, and says what it lacks."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from footnote.base.errors import FootnoteError
from footnote.base.text import some
from footnote.base.uris import to_uri
from footnote.context.history.changes import add_changes, summary
from footnote.context.history.comparison import LEFT_OUT, MOST_FILES, by_role, describe
from footnote.context.history.lineage import (
    LONG_MESSAGE,
    PATIENT_SECONDS,
    SHORT_MESSAGE,
    lineage,
    shortened,
)
from footnote.context.history.repositories import Repositories
from footnote.context.place import Place
from footnote.context.provider import Sources
from footnote.evidence.budget import Budget
from footnote.evidence.cells import in_file
from footnote.evidence.document import Passage
from footnote.evidence.found import Found
from footnote.git.changes import find_commit, fork_point
from footnote.git.commits import Shown, show
from footnote.git.past import Past
from footnote.git.run import GitTimedOut
from footnote.git.store import Delta
from footnote.index import commits as commit_index
from footnote.navigate.listing import MOST_CHARACTERS
from footnote.workspace.paths import is_under

COMMITS = 10
# Some of them may turn out to be private.
CANDIDATES = 40
# Lines of a diff before and after the text that was looked for.
BEFORE, AFTER = 5, 25
MOST_PLACES = 3

SHALLOW = (
    "This clone is shallow, so older commits are missing: `git fetch --unshallow` brings them."
)
MORE = f"These are the newest {COMMITS}. Narrow it with `query`, `path` or `text` for others."
SLOW = f"Git was stopped after {PATIENT_SECONDS:g} seconds, so older commits were not searched."
UNSEARCHED = "Excluded files, masked text and other branches were not searched."
_RANGE = re.compile(r"(.*?)(\.{2,3})(.*)")


def history(
    sources: Sources,
    query: str | None,
    path: str | None,
    lines: tuple[int, int] | None,
    text: str | None,
) -> Found:
    repositories = Repositories(sources.index, sources.settings)
    text = text.encode(errors="replace").decode() if text and text.strip() else None
    if path and ("\0" in path or "*" in path):
        raise FootnoteError("Give the path of one file or folder, and no glob.")
    if not path:
        if lines:
            raise FootnoteError("Lines need the `path` of their file.")
        places = [(past, "") for past in repositories.of_workspace(sources)]
    else:
        files = [root / name for root, name in sources.roots.readings(path)]
        file = next((file for file in files if file.exists()), files[0])
        past, name = repositories.holding(file)
        if name and past.is_private(name, file.is_dir()):
            raise FootnoteError(f"{path} is excluded, so its history is never read or sent.")
        if lines:
            # Claude counts a notebook's lines in its cell text, and a place in its file.
            uri = to_uri(file)
            place = Place(uri, *in_file(sources.index.document(uri).sections, *lines) or lines)
            found = lineage(sources.index, sources.settings, place, COMMITS)
            size = MOST_CHARACTERS // max(1, len(found.passages))
            return replace(found, passages=tuple(shortened(p, size) for p in found.passages))
        places = [(past, name)]
    budget = Budget(MOST_CHARACTERS)
    for number, (past, name) in enumerate(places, 1):
        _Log(past, name, budget, number / len(places)).add(
            query, text, sources.settings.local_model
        )
    budget.notices += [UNSEARCHED] * (not budget.added)
    return budget.found()


def diff(sources: Sources, revision: str | None, paths: Sequence[str]) -> Found:
    budget, paths = Budget(MOST_CHARACTERS), sources.roots.spelled_out(paths)
    if not revision:
        add_changes(sources, "", None, paths, budget)
        return budget.found()
    views = _find(sources, revision.strip())
    shown = next((view for view in views if view.witness is not None), views[0])
    # Workspace folders may share a repository. Each file is read through the one that holds it.
    owners = {
        delta: view
        for view in views
        for delta in view.deltas
        if view is next((v for v in views if v.past.inside(delta.path)), shown)
    }

    def name(delta: Delta) -> str:
        past = owners[delta].past
        return sources.roots.name(past.opened_as, past.name(delta.path))

    if shown.witness is None:
        raise FootnoteError(f"{revision} changed only excluded files, so it is never sent.")
    if not shown.base:
        budget.add(shortened(shown.message(shown.witness, ""), LONG_MESSAGE))
    if hidden := len(shown.all_deltas) - len(owners):
        budget.notices.append(LEFT_OUT.format("excluded", hidden))
    if shown.record.id in shown.past.store.edges() and not shown.base:
        budget.notices.append("This clone is shallow and starts here, so every file seems new.")
    named = (d for d, v in owners.items() if any(_is_under(v.past, p, paths) for p in d.paths))
    deltas = sorted(named, key=by_role)
    diffs = dict(
        chain(*(v.diffs([d for d in deltas[:MOST_FILES] if owners[d] is v]) for v in views))
    )
    rows = [
        f"{name(d)}: {describe(owners[d].past, d)}" + f" ({why})" * isinstance(why, str)
        for d, why in ((d, diffs.get(d)) for d in deltas)
    ]
    merge = " against its first parent" * (len(shown.record.parents) > 1 and not shown.base)
    budget.note(summary(f"The diff of {revision}{merge}.", rows, budget))
    passages = [passage for passage in diffs.values() if isinstance(passage, Passage)]
    budget.allow_more(len(passages) - 30)
    size = max(SHORT_MESSAGE, budget.room() // max(1, len(passages)))
    for passage in passages:
        budget.add(passage.opening(size) or passage)
    cut = [passage.path for passage in passages if budget.add_opening(passage) is not passage]
    if cut := cut + list(map(name, deltas[MOST_FILES:])):
        budget.notices.append(
            f"The diff is too large to send whole, so this leaves out some or all of {some(cut)}. "
            "Give `paths` for a file, or use `history` with `text` for a part of one."
        )
    return budget.found()


class _Log:
    """The commits of one repository, or of a `path` in it."""

    def __init__(self, past: Past, path: str, budget: Budget, share: float) -> None:
        self._past, self._budget, self._share = past, budget, share
        self._head = past.store.head()
        # The rest of a repository is not this workspace's.
        self._path = path or "/".join(past.root.parts[len(past.store.top.parts) :])
        self._is_file = bool(path) and not (past.store.top / path).is_dir()
        budget.notices += [SHALLOW] * bool(past.store.edges())

    def add(self, query: str | None, text: str | None, model: str | None) -> None:
        budget, among = self._budget, None
        # With a query, the best of them all are wanted, and not the newest.
        most = commit_index.MOST_COMMITS if query else CANDIDATES
        if text:
            follow = ["--follow"] * self._is_file
            among = self._log(self._head, self._path, most, f"-S{text}", *follow)
        elif self._path or not query:
            among = self._across_renames(most)
        ids = among or []
        if query:
            ids, notices = commit_index.search(self._past.store, model, query, among, CANDIDATES)
            budget.notices += notices
        found = self._with_text(ids, text) if text else self._messages(ids)
        for passages in islice(found, COMMITS):
            if not all(budget.add(passage, self._share) for passage in passages):
                budget.notices.append("There was no room for more commits.")
                return
        budget.notices += [MORE] * (not query and next(found, None) is not None)

    def _across_renames(self, most: int) -> list[str]:
        """`--follow` compares whole trees, and takes several times as long."""
        ids, start, path = list[str](), self._head, self._path
        while len(ids) < most and (found := self._log(start, path, most - len(ids))):
            ids += found
            deltas = self._past.permitted(self._past.store.deltas(found[-1:])[0])
            renames = (d.paths[0] for d in deltas if d.paths[1:] == [path])
            if not (path := next(renames, "")):
                break
            start = f"{found[-1]}^"
        return ids

    def _log(self, start: str, path: str, most: int, *options: str) -> list[str]:
        arguments = "--format=%H", "--no-follow", f"-{most}", *options, start, "--"
        try:
            listed = self._past.store.git(
                "log", *arguments, *filter(None, [path]), timeout=PATIENT_SECONDS
            )
        except GitTimedOut as error:
            self._budget.notices.append(SLOW)
            listed = error.output
        return listed.decode().split()

    def _shown(self, ids: Sequence[str]) -> Iterator[Shown]:
        store = self._past.store
        for start in range(0, len(ids), COMMITS + 1):
            changed = store.deltas(batch := ids[start : start + COMMITS + 1])
            # A commit none of whose files remain costs a walk from it to now. These share one.
            old = [each for each in changed if not any(self._past.exists(d.path) for d in each)]
            if old[1:]:
                self._past.moved_away(
                    {path for each in old for d in each for path in d.paths}, None
                )
            shown = (Shown(self._past, record) for record in store.records(batch))
            yield from (each for each in shown if each.witness is not None)

    def _messages(self, ids: Sequence[str]) -> Iterator[list[Passage]]:
        return ([self._message(shown)] for shown in self._shown(ids))

    def _message(self, shown: Shown) -> Passage:
        past = self._past
        names = [past.name(delta.path) for delta in past.permitted(shown.all_deltas)]
        reason = f"changed {some(names, 4)}" if names else ""
        return shortened(shown.message(shown.witness or (), reason), SHORT_MESSAGE)

    def _with_text(self, ids: Sequence[str], text: str) -> Iterator[list[Passage]]:
        """Only what a masked diff shows counts, or a guess at a secret could be confirmed."""
        store, wanted = self._past.store, [line for line in text.split("\n") if line.strip()]
        for shown in self._shown(ids):
            pair = " ".join((shown.record.id, *shown.record.parents[:1]))
            holding = store.compare("diff-tree", "--stdin", "--root", f"-S{text}", stdin=[pair])
            paths = {delta.path for deltas in holding.values() for delta in deltas}
            deltas = sorted((d for d in shown.deltas if d.path in paths), key=by_role)
            deltas.sort(key=lambda delta: self._path not in delta.paths)
            diffs = (diff for _, diff in shown.diffs(deltas[:MOST_FILES]))
            parts = (_around(diff, wanted) for diff in diffs if isinstance(diff, Passage))
            if places := list(islice(filter(None, parts), MOST_PLACES)):
                yield [self._message(shown), *places]


def _around(diff: Passage, wanted: list[str]) -> Passage | None:
    lines = list(enumerate(diff.text.split("\n"), diff.start_line))[2:]
    changed = (n for n, line in lines if line[:1] in "+-" and any(x in line[1:] for x in wanted))
    if not (line := next(changed, 0)) or not all(each in diff.text for each in wanted):
        return None
    part = diff.part(max(diff.start_line, line - BEFORE), min(diff.end_line, line + AFTER))
    return replace(part, reason="adds or removes the text")


def _find(sources: Sources, revision: str) -> list[Shown]:
    """In the workspace's repositories, and then in those inside it. As each folder sees it."""
    pasts = Repositories(sources.index, sources.settings).around(sources.checkouts())

    def views(past: Past) -> list[Shown]:
        shown = _show(past, revision)
        sharing = (each for each in pasts if each.store.top == past.store.top)
        return [Shown(each, shown.record, shown.base) for each in sharing]

    for past in pasts[:-1]:
        with suppress(FootnoteError):
            return views(past)
    return views(pasts[-1])


def _show(past: Past, revision: str) -> Shown:
    past.store.head()
    if not (span := _RANGE.fullmatch(revision)):
        return show(past, revision)
    base, commit = (find_commit(past.store, end or "HEAD") for end in (span[1], span[3]))
    if span[2] == "...":
        base = fork_point(past.store, span[1] or "HEAD", commit, [base])
    return show(past, commit, base)


def _is_under(past: Past, path: str, paths: Sequence[str]) -> bool:
    return is_under(past.opened_as, past.name(path), paths)
