"""The commits that wrote the selected lines."""

import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import replace

from footnote.base.background import in_background
from footnote.base.errors import FootnoteError
from footnote.base.printable import line_range
from footnote.base.settings import Settings
from footnote.base.text import some
from footnote.context.history.repositories import NoHistory, Repositories
from footnote.context.place import Place, select
from footnote.context.provider import Provider
from footnote.evidence.budget import Budget
from footnote.evidence.document import Passage, Selection
from footnote.evidence.found import Found
from footnote.git.commits import Shown
from footnote.git.run import GitMissing
from footnote.git.store import NoCommits
from footnote.git.writers import committed
from footnote.index.live import Index

COMMITS_WITH_A_QUESTION = 3
MOST_COMMITS = 20
MOST_LINES = 5000
# How long git gets: with any question, with one about the past, and for a look-up of commits.
BRIEF_SECONDS, WHY_SECONDS, PATIENT_SECONDS = 0.5, 3.0, 20.0
# In characters.
SHORT_MESSAGE, LONG_MESSAGE = 1200, 6000
LONGEST_WEIGHED_LINE = 80

NO_PAST = (NoHistory, NoCommits, GitMissing)
TOO_LONG = f"Only the first {MOST_LINES:,} of these lines were traced to their commits."
LATE = "Git did not find all the commits that wrote these lines in time."
PRIVATE = (
    "Some of these lines were written in a file that is excluded, so its commits are left out."
)
SHALLOW = (
    "This clone is shallow, so these lines may be older than commit {}: "
    "`git fetch --unshallow` brings the rest."
)


_running: dict[object, Future[None]] = {}


class Tracing:
    """It starts at once, and goes on after its caller has given up, for the next one's sake."""

    def __init__(self, repositories: Repositories, selection: Selection) -> None:
        focus = selection.cursor or 0  # Its commit comes first.
        document = self._document = selection.document
        self._past, path = repositories.of_uri(document.uri)
        self._path = path
        self._name, self._focus, self._began = self._past.name(path), focus, time.monotonic()
        if kind := self._past.exclusion(path):
            raise NoHistory(f"{self._name} is among {kind.value}, so its history is not read.")
        lines = range(selection.start_line, selection.end_line + 1)
        self._notices = [TOO_LONG] * (len(lines) > MOST_LINES)
        lines = lines[:MOST_LINES]
        self._lines = [n for n in lines if document.lines[n - 1].strip()] or list(lines)
        self._file = committed(self._past.store, path, self._past.legacy_encoding)
        # One line alone is traced several times sooner.
        jobs = dict.fromkeys(((focus,) * (focus in self._lines), tuple(self._lines)))
        self._work = [self._start(job) for job in jobs if job and not self._is_known(job)]

    def found(self, limit: int, seconds: float | None) -> Found:
        left = seconds and max(0, self._began + seconds - time.monotonic())
        done, late = wait(self._work, left)
        for work in done:
            work.result()
        notices = self._notices + [LATE] * bool(late)
        if not self._file.is_loaded:
            return Found((), (LATE,))
        past, in_git = self._past, self._in_git(self._lines)
        weights, lines, paths = Counter[str](), dict[tuple[str, bool], list[int]](), {}
        for line, number in in_git.items():
            weight = 1 + min(len(self._document.lines[line - 1].strip()), LONGEST_WEIGHED_LINE)
            for turn, spot in enumerate(self._file.writers.get(number, ())):
                weights[spot.commit] += (weight + 10**9 * (line == self._focus)) // (turn + 1)
                lines.setdefault((spot.commit, turn > 0), []).append(line)
                paths[spot.commit] = spot.path
        private = {path for path in set(paths.values()) if past.is_private(path)}
        ids = [id for id, _ in weights.most_common() if paths[id] not in private]
        passages = []
        for record in past.store.records(ids[:limit]):
            verbs = (("wrote", (record.id, False)), ("put back or copied", (record.id, True)))
            did = " and ".join(f"{verb} {spans(lines[key])}" for verb, key in verbs if key in lines)
            witness = sorted(p for p in {paths[record.id], self._path} if not past.exclusion(p))
            reason = f"{did} of {self._name}"
            passages.append(Shown(past, record).message(witness, reason))
        notices += [PRIVATE] * bool(private)
        notices += [SHALLOW.format(id[:7]) for id in past.store.edges().intersection(ids[:limit])]
        if new := [line for line in self._lines if line not in in_git]:
            verb = "are" if new[1:] else "is"
            notices.append(f"In {self._name}, {spans(new)} {verb} not committed yet.")
        more = f"Commits that wrote less of it, and are left out: {len(ids) - limit:,}."
        return Found(tuple(passages), tuple(notices), (more,) * (len(ids) > limit))

    def _is_known(self, lines: Sequence[int]) -> bool:
        return self._file.is_loaded and self._file.traced.issuperset(self._in_git(lines).values())

    def _start(self, lines: tuple[int, ...]) -> Future[None]:
        def trace() -> None:
            self._file.load()
            self._file.trace(self._in_git(lines).values())

        if not (work := _running.get(key := (self._file, self._document.raw, lines))):
            work = _running[key] = in_background(trace)
            work.add_done_callback(lambda _: _running.pop(key, None))
        return work

    def _in_git(self, lines: Sequence[int]) -> dict[int, int]:
        numbers = self._file.lines_of(self._document.raw)
        return {line: numbers[line] for line in lines if line in numbers}


def lineage(index: Index, settings: Settings, place: Place, limit: int = MOST_COMMITS) -> Found:
    """Where there is no past to tell of, a notice says why."""
    repositories = Repositories(index, settings)
    index.catch_up()  # So that the rules are current.
    selection = select(index, replace(place, is_cursor=False))
    try:
        found = Tracing(repositories, selection).found(limit, PATIENT_SECONDS)
    except NO_PAST as reason:
        return Found((), (str(reason),))
    return Found(found.passages, (*found.notices, *found.notes))


class Lineage(Provider):
    """Unless the question is about the past, only Claude hears of what is missing."""

    def start(self) -> None:
        self._tracing: Tracing | FootnoteError | None = None
        if (selection := self.selection) and self.question.text:
            try:
                repositories = Repositories(self.sources.index, self.sources.settings)
                self._tracing = Tracing(repositories, selection)
            except FootnoteError as error:
                self._tracing = error

    def fill(self, budget: Budget) -> None:
        if not self._tracing:
            return
        why = self.question.why
        try:
            if isinstance(self._tracing, FootnoteError):
                raise self._tracing
            seconds = WHY_SECONDS if why else BRIEF_SECONDS
            found = self._tracing.found(COMMITS_WITH_A_QUESTION, seconds)
        except FootnoteError as error:
            if not why and isinstance(error, NO_PAST):
                return
            found = Found((), (str(error),))
        for passage in found.passages:
            budget.add_opening(shortened(passage, LONG_MESSAGE if why else SHORT_MESSAGE))
        for notice in (*found.notices, *found.notes):
            if notice == LATE or (why and notice in found.notices):
                budget.notices.append(notice)
            else:
                budget.note(notice)


def shortened(message: Passage, size: int) -> Passage:
    if len(message.text) <= size:
        return message
    text = message.text[:size]
    part = message.part(message.start_line, message.start_line + text.count("\n"))
    return replace(part, text=text, reason="; ".join(filter(None, (message.reason, "cut short"))))


def spans(lines: list[int]) -> str:
    """Such as "lines 3-5, 9". They are in order."""
    held = set(lines)
    starts, ends = ([n for n in lines if n + step not in held] for step in (-1, 1))
    return f"line{'s' * (len(lines) > 1)} {some(list(map(line_range, starts, ends)), 12)}"
