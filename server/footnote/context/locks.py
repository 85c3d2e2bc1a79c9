"""Lock files are not indexed, so a question that points at one gets the entries that it names."""

import re

from footnote.base.text import some
from footnote.context.provider import Provider
from footnote.evidence.budget import Budget
from footnote.evidence.document import Document

SHARE = 0.3
MOST_FILES, MOST_WORDS, LINES_A_WORD = 3, 40, 4
# A word on more lines than this is the format's own, such as "version".
COMMON = 100
# An entry gives its version within this many lines of its name.
ENTRY_LINES = 4

_ABOUT_LOCKS = re.compile(r"(?i)\b(?:locked|pinned|lock[ -]?files?)\b")
_WORD = re.compile(r"@?\w[\w./-]*\w")


class Locks(Provider):
    def fill(self, budget: Budget) -> None:
        sources, text = self.sources, self.carried.query
        locks = sources.gaps.lock_files()
        named = [gap for gap in locks if gap.path.rpartition("/")[2].lower() in text.lower()]
        named.sort(key=lambda gap: (gap.path not in text, gap.path.count("/")))
        documents = {each.uri: each for each in sources.lock_files(named[:MOST_FILES])}
        uris = {gap.uri for gap in locks}
        documents |= {
            s.document.uri: s.document for s in self.carried.selections if s.document.uri in uris
        }
        for document in documents.values():
            _add_entries(document, text, budget)
        if locks and (documents or _ABOUT_LOCKS.search(text)):
            names = [sources.roots.name(gap.root, gap.path) for gap in locks]
            budget.note(
                f"Lock files are not searched. Give `grep` or `read` their paths: {some(names)}."
            )


def _add_entries(document: Document, question: str, budget: Budget) -> None:
    lines, lowered = document.lines, document.text.lower()
    if not lines or budget.add(document.passage(1, len(lines), None, "a lock file"), SHARE / 2):
        return
    found = {}
    for word in list(dict.fromkeys(_WORD.findall(question.lower())))[:MOST_WORDS]:
        whole = re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])")
        rows = enumerate(lowered.split("\n"), 1) if word in lowered else ()
        found[word] = [number for number, line in rows if word in line and whole.search(line)]
    rare = [word for word, numbers in found.items() if 0 < len(numbers) <= COMMON]
    for word in rare or sorted(filter(found.get, found), key=lambda word: len(found[word]))[:1]:
        # A package's own entry is indented less than the places that depend on it.
        numbers = sorted(found[word], key=lambda n: len(lines[n - 1]) - len(lines[n - 1].lstrip()))
        for number in numbers[:LINES_A_WORD]:
            budget.add(document.passage(number, number + ENTRY_LINES, None, f"names {word}"), SHARE)
