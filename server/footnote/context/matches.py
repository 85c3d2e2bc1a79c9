"""The code that matches the question's words, here and in the team's repositories."""

from footnote.context.overview import add_overview, beyond_overview
from footnote.context.provider import Provider
from footnote.context.published import TeamSearch
from footnote.evidence.budget import Budget
from footnote.evidence.document import Passage
from footnote.search.subject import has_subject

TEAM_PASSAGES = 6
# A follow-up adds to what was sent, and all of it is paid for again with each later question.
FOLLOW_UP_SHARE = 0.3
# The most that matches add to a question that brings its own material, such as a log.
CARRIED_SHARE = 0.5
WEAK_MATCH = (
    "The question matches the workspace only weakly, so the code that was found may not answer it. "
    "What it asks about may not be there, or may go by other words or be in another language."
)


class Matches(Provider):
    def start(self) -> None:
        question = self.question
        rest = (
            None
            if self.selection or question.paths or self.carried.excerpts
            else beyond_overview(question.text)
        )
        self._wants_overview = rest is not None
        if rest is None and question.conversation:
            rest = self.carried.query
        is_about_code = bool(self.carried.query or self.selection)
        self._wants_search = is_about_code and (rest is None or has_subject(rest))
        limit = TEAM_PASSAGES if self._wants_search and not question.paths else 0
        self._team = TeamSearch(self.sources, question.text, limit)

    def fill(self, budget: Budget) -> None:
        question = self.question
        if self._wants_overview:
            add_overview(self.sources, budget)
        hits = self._search(budget) if self._wants_search else []
        is_first_look = not (self._wants_overview or question.paths or question.conversation)
        if is_first_look and not (hits or budget.added):
            add_overview(self.sources, budget)
        found = self._team.mixed_with(hits)
        budget.notices += found.notices
        for passage in found.passages:
            budget.add(passage)

    def _search(self, budget: Budget) -> list[Passage]:
        query, text = self.carried.query, self.question.text
        # "What does this do?" says nothing to search for, but the name of "this" does.
        for first in budget.added[:1] if self.selection else ():
            query += f" {first.symbol or ''}" if text else first.text[:1000]
        room = budget.room(FOLLOW_UP_SHARE if self.question.conversation else 1)
        if self.carried.excerpts:
            room = min(room, int(budget.total * CARRIED_SHARE))
        hits = self.sources.searcher.context(query, text, self.question.paths, room, budget.added)
        if hits.are_weak and self.question.conversation:
            return []
        # With other evidence, the question need not name anything.
        if hits.are_weak and not budget.added:
            budget.notices.append(WEAK_MATCH)
        return hits.passages
