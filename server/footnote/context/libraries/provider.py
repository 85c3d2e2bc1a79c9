"""The libraries' code that a question names, and that its selection uses."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice

from footnote.base.errors import FootnoteError
from footnote.base.text import some
from footnote.context.named import REPORT_CHARACTERS, WHOLE_FUNCTION, Named, _by_its_code, _row
from footnote.context.selected import MOST_RELATED
from footnote.evidence.budget import Budget
from footnote.evidence.document import Selection
from footnote.navigate.codebase import SourceFile, Symbol
from footnote.navigate.excerpts import excerpt
from footnote.navigate.libraries.files import LibraryFile
from footnote.navigate.libraries.lookup import spots_at
from footnote.navigate.libraries.names import LibraryNames, declares, not_installed, parts_of
from footnote.navigate.related import MOST_USES, OPENING_LINES, _uses
from footnote.search.installed import installed
from footnote.search.mentions import Mention
from footnote.search.places import pinned

# Of the budget: what libraries may take, and what must be left after them for search hits.
SHARE, KEPT_SHARE = 0.3, 0.08
MOST_FRAMES, MOST_FRAMES_TRIED, MOST_NAMES, MOST_DEFINITIONS = 4, 20, 4, 20
DEEPER_LINES = (40, 90, 200)

_WORD = re.compile(r"`?(?:@[\w-]+/)?[A-Za-z_$][\w$-]*(?:(?:[./]|::)[\w$-]+)*\(?")
# It is quoted, called or qualified, or has a capital or an underscore inside.
_LIKE_CODE = re.compile(r"^`|\($|\w\w(?:\.|::)\w\w|[a-z][A-Z]|\w_\w")


class Libraries(Named):
    """After the workspace's own, and within a share of the budget."""

    @cached_property
    def _names(self) -> LibraryNames:
        return LibraryNames(self.sources.index, self.sources.snapshot, self.sources.settings)

    def fill(self, budget: Budget) -> None:
        if not self.sources.settings.dependencies:
            return
        self._floor = max(budget.room() - int(SHARE * budget.total), int(KEPT_SHARE * budget.total))
        self._add_frames(budget)
        used: dict[Symbol, str] = {}
        for selection in self.carried.selections[:MOST_RELATED]:
            used |= self._used(selection, budget)
        words = set(re.findall(r"[\w$]+", self.question.text[:REPORT_CHARACTERS]))
        asked = {symbol: why for symbol, why in used.items() if symbol.definition.name in words}
        for symbol in self._named({symbol.definition.name for symbol in asked}):
            asked[symbol] = f"the question names {symbol.definition.name}"
        # What was asked about is given in depth before the rest is given at all.
        missing = self._add(asked, budget)
        missing += self._add({s: why for s, why in used.items() if s not in asked}, budget)
        if missing := list(dict.fromkeys(missing)):
            budget.notices.append(f"There was no room for these, of libraries: {some(missing)}.")

    def _add(self, reasons: dict[Symbol, str], budget: Budget) -> list[str]:
        """Gives the names of those that did not fit."""

        def add(symbol: Symbol, lines: int, comment: int) -> bool:
            passage = excerpt(symbol, lines, reasons[symbol], comment)
            return budget.add(passage, 1 - self._floor / budget.total)

        shown = [s for s in islice(reasons, MOST_DEFINITIONS) if add(s, OPENING_LINES, 0)]
        for lines in DEEPER_LINES:
            for symbol in shown:
                # The language's own is well known, and a class's methods come when they are used.
                is_minor = _is_standard(symbol) and not reasons[symbol].startswith("the question")
                if lines == DEEPER_LINES[0] or symbol.definition.kind == "function":
                    add(symbol, OPENING_LINES if is_minor else lines, 30 * lines)
        return [s.definition.symbol for s in reasons if s not in shown and not _is_standard(s)]

    def _used(self, selection: Selection, budget: Budget) -> dict[Symbol, str]:
        names, first, last = self._names, selection.start_line, selection.end_line
        source = names.code.adopt(selection.document)
        if not (locator := names.code.locator(source)):
            return {}
        around = source.around(first, last)
        uses = list(islice(_uses(source, around, first, last), MOST_USES))
        uses.sort(key=lambda use: (use.line != selection.cursor, not use.is_call))
        distinct = {(use.name, use.receivers): use for use in uses} if locator.home else {}
        found = [symbol for use in distinct.values() for symbol in names.used(source, use)]
        heads = [use.name for use in uses if not use.receivers]
        budget.notices += names.missing(source, dict.fromkeys(heads), first)
        this = around[0].definition.symbol if around else "the selection"
        outside = (
            s for s in found if s.source is not source or not first <= s.definition.line <= last
        )
        sure, guessed = f"used by {this}", f"may be used by {this}: the name matches"
        ordered = sorted(outside, key=lambda s: (_is_standard(s), declares(s.source)))
        return {symbol: guessed if symbol in names.guesses else sure for symbol in ordered}

    def _named(self, known: set[str]) -> Iterator[Symbol]:
        """The workspace's own definition of a name is taken to be the one that is meant."""
        text = self.question.text
        words = _WORD.findall(text) if len(text) <= REPORT_CHARACTERS else []
        capitalised = [word for word in words[1:] if word[0].isupper() and word[1:].islower()]
        like_code = [*filter(_LIKE_CODE.search, words), *capitalised]
        names, plain = self._names, [word.strip("`(") for word in words]
        for parts in map(
            parts_of, islice(dict.fromkeys(w.strip("`(") for w in like_code), MOST_NAMES)
        ):
            is_own = names.code.defining(parts[-1]) and (
                not parts[1:] or names.code.defining(parts[-2])
            )
            if parts[-1] in known or is_own or not names.code.projects:
                continue
            found = names.qualified(parts) or names.as_used(parts)
            if not found and not names.code.defining(parts[-1]):
                # As in "what does urllib3's Retry do?"
                others = dict.fromkeys(w.lower() for w in (parts[0], *plain) if w != parts[-1])
                spots = (s for word in islice(others, 30) for s in names.code.called(word))
                found = names.within((s for s in spots if not s.entry.library.is_standard), parts)
            yield from found[:2]

    def _add_frames(self, budget: Budget) -> None:
        rows, absent, cut = list[str](), [], []
        for mention in self.carried.places.elsewhere[:MOST_FRAMES_TRIED]:
            library = installed(mention.before + mention.path, mention.before)
            if not (source := self._file_of(mention)):
                if library and not library.is_runtime:
                    path = f"{library.package}/{library.path}".lstrip("/")
                    name = path.partition("/")[0]
                    absent.append(path if any(self._names.code.called(name)) else name)
                continue
            document, name = source.document, source.document.origin.name(source.path)
            spot = _by_its_code(pinned(source.outline, 0, mention)[0], source)
            is_there = spot.line or spot.definition
            if (
                is_there
                and len(rows) < MOST_FRAMES
                and self._add_place(spot, document, WHOLE_FUNCTION, budget)
            ):
                rows.append(_row(spot, name, document))
            else:
                cut.append(f"{name}:{mention.line}")
        if rows:
            title = "The named lines in libraries. The version that is installed may not be theirs:"
            budget.note("\n".join([title, *rows]))
        if cut:
            budget.notices.append(f"This leaves out the libraries' code at {some(cut)}.")
        budget.notices += not_installed(list(dict.fromkeys(absent)))

    def _file_of(self, mention: Mention) -> SourceFile | None:
        """The installed file that a path from any machine means."""
        written = re.split(r"[\s\"'(]", mention.before)[-1] + mention.path
        paths = [mention.path]
        if library := installed(written, mention.before):
            above = written.removesuffix(library.path).rstrip("/").split("/")
            starts = ["/".join(above[-n:]) for n in (5, 4, 3, 2, 1)] + [library.package]
            paths += [f"{s}/{library.path}" for s in starts] if library.package else [library.path]
        elif "/" not in mention.path:
            return None
        for path in dict.fromkeys(paths):
            with suppress(FootnoteError):
                spots = spots_at(self._names.code, path, any_version=True)
                if source := next(filter(None, map(self._names.code.open, spots)), None):
                    return source
        return None


def _is_standard(symbol: Symbol) -> bool:
    return isinstance(symbol.source, LibraryFile) and symbol.source.spot.entry.library.is_standard
