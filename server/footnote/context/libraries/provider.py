"""The libraries' code that a question names, and that its selection uses."""

import re
from functools import cached_property
from itertools import islice

from footnote.base.text import some
from footnote.context.libraries.wording import named_in
from footnote.context.named import REPORT_CHARACTERS, WHOLE_FUNCTION, Named, by_its_code, frame_row
from footnote.context.selected import MOST_RELATED
from footnote.evidence.budget import Budget
from footnote.evidence.document import Selection
from footnote.navigate.codebase import Symbol
from footnote.navigate.excerpts import excerpt
from footnote.navigate.libraries.files import LibraryFile
from footnote.navigate.libraries.names import LibraryNames, declares, not_installed
from footnote.navigate.libraries.paths import file_of
from footnote.navigate.related import MOST_USES, OPENING_LINES, uses_in
from footnote.search.installed import installed
from footnote.search.places import pinned

# Of the budget: what libraries may take, and what must be left after them for search hits.
SHARE, KEPT_SHARE = 0.3, 0.08
MOST_FRAMES, MOST_FRAMES_TRIED, MOST_DEFINITIONS = 4, 20, 16
DEEPER_LINES = (40, 90, 200)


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
        # A long report names many things in passing.
        text = self.question.text if len(self.question.text) <= REPORT_CHARACTERS else ""
        words = set(re.findall(r"[\w$]+", text))
        asked = {symbol: why for symbol, why in used.items() if symbol.definition.name in words}
        known = {symbol.definition.name for symbol in asked}
        for symbol in named_in(text, self._names, known) if text else ():
            asked[symbol] = f"the question names {symbol.definition.name}"
        # What was asked about is given in depth before the rest is given at all.
        missing = self._add(asked, budget)
        missing += self._add({s: why for s, why in used.items() if s not in asked}, budget)
        if missing := list(dict.fromkeys(missing)):
            budget.notices.append(f"There was no room for these, of libraries: {some(missing)}.")

    def _add(self, reasons: dict[Symbol, str], budget: Budget) -> list[str]:
        """Gives the names of those that did not fit."""
        sizes: dict[Symbol, int] = {}

        def add(symbol: Symbol, lines: int, comment: int) -> bool:
            passage = excerpt(symbol, lines, reasons[symbol], comment)
            more = len(passage.text) - sizes.get(symbol, 0)
            if more > budget.room() - self._floor or not budget.add(passage, 1 - KEPT_SHARE):
                return False
            sizes[symbol] = len(passage.text)
            return True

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
        uses = list(islice(uses_in(source, around, first, last), MOST_USES))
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

    def _add_frames(self, budget: Budget) -> None:
        rows, absent, cut = list[str](), [], []
        for mention in self.carried.places.elsewhere[:MOST_FRAMES_TRIED]:
            library = installed(mention.before + mention.path, mention.before)
            if not (source := file_of(self._names.code, mention)):
                if library and not library.is_runtime:
                    path = f"{library.package}/{library.path}".lstrip("/")
                    name = path.partition("/")[0]
                    absent.append(path if any(self._names.code.called(name)) else name)
                continue
            document, name = source.document, source.document.origin.name(source.path)
            spot = by_its_code(pinned(source.outline, 0, mention)[0], source)
            is_there = spot.line or spot.definition
            if (
                is_there
                and len(rows) < MOST_FRAMES
                and self._add_place(spot, document, WHOLE_FUNCTION, budget)
            ):
                rows.append(frame_row(spot, name, document))
            else:
                cut.append(f"{name}:{mention.line}")
        if rows:
            title = "The named lines in libraries. The version that is installed may not be theirs:"
            budget.note("\n".join([title, *rows]))
        if cut:
            budget.notices.append(f"This leaves out the libraries' code at {some(cut)}.")
        budget.notices += not_installed(list(dict.fromkeys(absent)))


def _is_standard(symbol: Symbol) -> bool:
    return isinstance(symbol.source, LibraryFile) and symbol.source.spot.entry.library.is_standard
