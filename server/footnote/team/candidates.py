"""The files worth ranking for a query, found with a bounded amount of work at any scale.

Scoring every document that holds any word of the query would take longer as the team's code
grows. So the full-text index is asked only for rare terms and rare combinations of common ones.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from footnote.index.roles import Role, role_of
from footnote.index.vectors import quantise
from footnote.search.query import parse
from footnote.team.model import Connection
from footnote.team.terms import as_halfvec, in_name, in_text, team_lexicon

MOST_WORDS = 12
MOST_CLAUSES = 20
DOCUMENTS_PER_CLAUSE = 200
NEAREST_DOCUMENTS = 60
# Words of one query come together this many times more often than chance would have it.
AFFINITY = 3
# Reciprocal rank fusion, in which the vectors count for less than the words.
RANK_OFFSET, VECTOR_WEIGHT = 10, 0.5
# What is left of the score of a test or a document that the query does not ask for.
OTHER_ROLE = 0.5

File = tuple[str, str]

_NOT_LOCAL = "NOT (repository || chr(10) || path) ^@ ANY(%(local)s::text[])"
_MATCHES = f"""
    SELECT repository, path, start_line, matched
    FROM unnest(%(clauses)s::text[]) clause, LATERAL (
        SELECT repository, path, start_line, {{matched}} AS matched FROM documents
        WHERE terms @@ clause::tsquery AND {_NOT_LOCAL} LIMIT %(limit)s) found
    GROUP BY 1, 2, 3, 4
"""
_NEAREST = f"""
    SELECT repository, path, start_line FROM documents WHERE {_NOT_LOCAL}
    ORDER BY embedding <=> %(vector)s::halfvec LIMIT %(limit)s
"""


class Term(NamedTuple):
    # The share of all documents that hold it.
    share: float
    text: str
    word: int


class Query:
    """Its terms and vector are worked out before the deadline starts."""

    def __init__(self, text: str) -> None:
        query = parse(text, team_lexicon().model)
        self._words = query.terms[query.words].tolist()
        groups = query.compounds, query.joined, query.code_names
        self._identifiers = [term for group in groups for term in query.terms[group].tolist()]
        self._roles = Role.SOURCE, query.asks_for, *query.mentions
        self._vector = as_halfvec(quantise(query.counts @ query.vectors))

    def candidates(
        self, connection: Connection, total: int, local: Sequence[File]
    ) -> dict[File, list[int]]:
        """Files, best first, each with the first lines of its documents that matched, best first.

        `local` holds the repositories and folders to leave out.
        """
        prefixes = [f"{repository}\n{folder}" for repository, folder in local]
        by_words = self._by_words(connection, total, prefixes)
        by_vector: dict[File, list[int]] = defaultdict(list)
        if self._vector:
            values = {"local": prefixes, "vector": self._vector, "limit": NEAREST_DOCUMENTS}
            for repository, path, line in connection.execute(_NEAREST, values):
                by_vector[repository, path].append(line)
        scores: dict[File, float] = defaultdict(float)
        for weight, files in ((1, by_words), (VECTOR_WEIGHT, by_vector)):
            for rank, file in enumerate(files):
                is_wanted = role_of(file[1]) in self._roles
                scores[file] += weight * (1 if is_wanted else OTHER_ROLE) / (RANK_OFFSET + rank)
        ranked = sorted(scores, key=lambda file: -scores[file])
        return {file: by_words.get(file, []) + by_vector.get(file, []) for file in ranked}

    def _by_words(
        self, connection: Connection, total: int, prefixes: list[str]
    ) -> dict[File, list[int]]:
        if not (terms := self._terms(connection, total)):
            return {}
        # One bit for each term that the document holds.
        bits = (f"(terms @@ %({n})s::tsquery)::int * {1 << n}" for n in range(len(terms)))
        select = _MATCHES.format(matched=" + ".join(bits))
        texts = {str(n): term.text for n, term in enumerate(terms)}
        values = {
            "clauses": _clauses(terms, total, self._words),
            "local": prefixes,
            "limit": DOCUMENTS_PER_CLAUSE,
        }
        rows = connection.execute(select, values | texts).fetchall()

        @cache
        def weight(matched: int) -> float:
            return sum(-math.log(t.share) for n, t in enumerate(terms) if matched >> n & 1)

        lines: dict[File, list[int]] = defaultdict(list)
        best: dict[File, float] = {}
        anywhere: dict[File, int] = defaultdict(int)
        for repository, path, line, matched in sorted(rows, key=lambda r: (-weight(r[3]), r)):
            lines[repository, path].append(line)
            best.setdefault((repository, path), weight(matched))
            anywhere[repository, path] |= matched
        ranked = sorted(best, key=lambda file: -best[file] - weight(anywhere[file]))
        return {file: lines[file] for file in ranked}

    def _terms(self, connection: Connection, total: int) -> list[Term]:
        """Those of the rarest words that occur at all, the rarest first."""
        words = {
            form(word): word
            for word in self._words + self._identifiers
            for form in (in_text, in_name)
        }
        counts = connection.execute(
            "SELECT term, sum(documents) FROM term_counts WHERE term = ANY(%s) GROUP BY term",
            (list(words),),
        )
        terms = sorted(Term(count / (total + 1), text, words[text]) for text, count in counts)
        rarest = [term.word for term in terms if term.text == in_text(term.word)][:MOST_WORDS]
        return [term for term in terms if term.word in rarest]


def _clauses(terms: list[Term], total: int, words: list[int]) -> list[str]:
    """The smallest groups of terms that few documents should hold, and all the words together."""
    groups: list[set[Term]] = []
    for size in (1, 2, 3):
        expected = {
            group: total * math.prod(term.share for term in group) * AFFINITY ** (size - 1)
            for group in combinations(terms, size)
            if len({term.word for term in group}) == size
        }
        for group in sorted(expected, key=expected.__getitem__):
            if len(groups) == MOST_CLAUSES or expected[group] > DOCUMENTS_PER_CLAUSE:
                break
            if not any(smaller.issubset(group) for smaller in groups):
                groups.append(set(group))
    groups.append({term for term in terms if term.text in map(in_text, words)})
    # However common they all are, the rarest terms find something.
    groups += [{term} for term in terms[:2]]
    return list(
        dict.fromkeys(" & ".join(term.text for term in sorted(group)) for group in groups if group)
    )
