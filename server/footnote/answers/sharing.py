"""Answers as Markdown for other people: each footnote is a permalink, where there can be one."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from urllib.parse import quote

from footnote.answers.model import Answer, Reference
from footnote.answers.relocation import find_text
from footnote.base.errors import FootnoteError
from footnote.base.markdown import escape, replace_markers
from footnote.base.text import decode
from footnote.base.uris import to_path
from footnote.evidence.document import Document
from footnote.git.checkout import web_home
from footnote.git.permalinks import permalink
from footnote.git.store import open_store
from footnote.git.writers import LARGEST_FILE
from footnote.workspace.files import as_read, find_repository

UNPUSHED = "Commit {} is on no remote branch yet, so its links will work once it is pushed."
UNLINKED = "Footnotes whose lines are not committed, or have no web remote, are plain paths: {}."


@dataclass(frozen=True)
class Shared:
    markdown: str
    notices: tuple[str, ...]


def share(answers: Sequence[Answer], legacy_encoding: str | None) -> Shared:
    links, parts, footnotes = _Links(legacy_encoding), [], list[str]()
    for answer in answers:
        # Each answer numbers its own references from 1.
        numbers = {r.number: len(footnotes) + n for n, r in enumerate(answer.references, 1)}
        footnotes += [f"[^{numbers[r.number]}]: {links.footnote(r)}" for r in answer.references]
        parts.append(
            "\n".join(f"> {escape(line)}".rstrip() for line in answer.question.split("\n"))
        )
        parts.append(_renumbered(answer.markdown, numbers).strip("\n"))
        parts += [f"*This answer is {answer.status}.*"] * (answer.status != "complete")
    text = "\n\n".join(filter(None, (*parts, "\n".join(footnotes)))) + "\n"
    unlinked = [UNLINKED.format(links.missing)] * bool(links.missing)
    return Shared(text, (*links.unpushed(), *unlinked))


def _renumbered(markdown: str, numbers: dict[int, int]) -> str:
    return replace_markers(markdown, lambda number: f"[^{numbers[number]}]")


class _Links:
    def __init__(self, legacy: str | None) -> None:
        self.missing = 0
        self._linked: set[tuple[Path, str]] = set()
        self._committed = cache(partial(_committed, legacy))

    def footnote(self, reference: Reference) -> str:
        link = reference.web_link
        if reference.origin.can_change and (file := to_path(reference.uri)):
            with suppress(FootnoteError):
                link = self._at_head(Path(os.path.realpath(file)), reference)
            self.missing += not link
        label = escape(reference.label.replace("\n", "␊"))
        return f"[{label}]({quote(link, safe='%/:?#=&@+')})" if link else label

    def unpushed(self) -> list[str]:
        return [
            UNPUSHED.format(commit[:7])
            for top, commit in sorted(self._linked)
            if open_store(top).git("rev-list", "-1", commit, "--not", "--remotes", "--")
        ]

    def _at_head(self, file: Path, reference: Reference) -> str | None:
        """The lines that were cited may lie elsewhere in the commit than in the file."""
        if not (top := find_repository(file.parent)) or not (home := web_home(top)):
            return None
        commit, document = self._committed(top, file.relative_to(top).as_posix())
        place = find_text(document, reference.start_line, reference.text)
        if place.state == "changed":
            return None
        self._linked.add((top, commit))
        return permalink(home, commit, document.path, place.start_line, place.end_line)


def _committed(legacy: str | None, top: Path, path: str) -> tuple[str, Document]:
    store = open_store(top)
    commit = store.head()
    (data,) = store.blobs([f"{commit}:{path}"], LARGEST_FILE).values()
    text = as_read(decode(data, legacy), path) if isinstance(data, bytes) else ""
    return commit, Document("", path, text)
