"""A search of the team's published repositories, which runs beside the local one."""

from concurrent.futures import Future

from footnote.base.background import in_background
from footnote.base.errors import FootnoteError
from footnote.context.provider import Sources
from footnote.evidence.document import Passage
from footnote.evidence.found import Found
from footnote.search import fusion


class TeamSearch:
    def __init__(self, sources: Sources, query: str, limit: int) -> None:
        self._query = query
        self._reply: Future[Found] | None = None
        if (team := sources.team) and limit and query:
            self._reply = in_background(lambda: team.search(query, limit, sources.checkouts()))

    def mixed_with(self, local: list[Passage]) -> Found:
        """A database that is down costs a notice, and nothing else."""
        try:
            found = self._reply.result() if self._reply else Found(())
        except FootnoteError as error:
            found = Found((), (str(error),))
        if found.passages:
            local = fusion.interleave(local, list(found.passages), self._query)
        return Found(tuple(local), found.notices)
