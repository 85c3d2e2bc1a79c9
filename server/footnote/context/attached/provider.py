"""The attachments, and the functions that a diff among them touches."""

from footnote.context.history.changes import FREE_PASSAGES, LAST_SHARE, add_functions
from footnote.context.history.comparison import MARGIN
from footnote.context.provider import Provider
from footnote.evidence.budget import Budget


class Attachments(Provider):
    def fill(self, budget: Budget) -> None:
        if not (excerpts := self.carried.excerpts):
            return
        names = ", ".join(each.name + " (a diff)" * each.is_diff for each in excerpts)
        budget.note(
            f"The user attached {names}, which the question is about. "
            "An attachment is no file of the workspace, and may be older than the code."
        )
        if cut_names := [each.name for each in excerpts if each.whole]:
            budget.note(
                f"For this question, `read` and `grep` take as a path: {', '.join(cut_names)}."
            )
        budget.allow_more(sum(len(each.passages) for each in excerpts) - 2 * FREE_PASSAGES)
        for excerpt in excerpts:
            budget.notices += excerpt.notices
            cut = [p for p in excerpt.passages if p.text.strip() and not budget.add(p)]
            if cut and budget.add_opening(cut[0]) is not cut[0]:
                budget.notices.append(f"There was no room for all of {excerpt.name}.")


class Touched(Provider):
    def fill(self, budget: Budget) -> None:
        if not (touched := [each for e in self.carried.excerpts for each in e.touched]):
            return
        add_functions(self.sources, touched, budget)
        # Some changes lie outside any function, or in a very long one.
        for document, spans in touched:
            for first, last in spans[:50]:
                if (start := max(1, first - MARGIN)) <= len(document.lines):
                    reason = "the diff touches this"
                    budget.add(document.passage(start, last + MARGIN, None, reason), LAST_SHARE)
