"""The code that matches the question's words, here and in the team's repositories."""

from footnote.context.provider import Provider
from footnote.context.published import TeamSearch
from footnote.evidence.budget import Budget
from footnote.search.intent import asks_for_overview

TEAM_PASSAGES = 6
READMES = ("README.md", "README.rst", "README.txt", "README", "readme.md", "Readme.md")
README_LINES = 100


class Matches(Provider):
    def start(self) -> None:
        limit = 0 if self.question.paths else TEAM_PASSAGES
        self._team = TeamSearch(self.sources, self.question.text, limit)

    def fill(self, budget: Budget) -> None:
        text, paths = self.question.text, self.question.paths
        query = text
        # "What does this do?" says nothing to search for, but the name of "this" does.
        for first in budget.added[:1] if self.selection else ():
            query += f" {first.symbol or ''}" if text else first.text[:1000]
        hits = self.sources.searcher.context(query, text, paths, budget.room())
        # A question about the whole project has no words that would find its description.
        if not (self.selection or paths) and (not hits or asks_for_overview(text)):
            self._add_readmes(budget)
        found = self._team.mixed_with(hits)
        budget.notices += found.notices
        for passage in found.passages:
            budget.add(passage)

    def _add_readmes(self, budget: Budget) -> None:
        snapshot = self.sources.snapshot
        for file in (file for name in READMES for file in snapshot.find(name)):
            if file.chunks and (document := snapshot.document(file)):
                budget.add_opening(
                    document.passage(1, README_LINES, reason="describes the project")
                )
