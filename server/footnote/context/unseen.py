"""What Claude cannot see of the workspace, where that bears on the question."""

from footnote.context.provider import Provider
from footnote.evidence.budget import Budget


class Unseen(Provider):
    def fill(self, budget: Budget) -> None:
        gaps = self.sources.gaps
        if paths := self.question.paths:
            budget.note(
                f"The user narrowed this question to {', '.join(paths)}. "
                "Searches with no paths keep to that."
            )
        for note in (*gaps.beside(budget.added), *gaps.unindexed()):
            budget.note(note)
