"""What the workspace holds that its index does not, so that no absence passes for a fact.

Only names are told, and never one that a `.footnoteignore` excludes.
"""

import posixpath
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from footnote.base.text import Unreadable, some
from footnote.base.uris import uri_below
from footnote.evidence.document import Passage
from footnote.index.folder import FolderIndex
from footnote.index.status import skipped
from footnote.workspace.exclusion import Kind
from footnote.workspace.files import GONE, LINK, status_within
from footnote.workspace.paths import is_under
from footnote.workspace.roots import Roots
from footnote.workspace.scan import BINARY

MOST_NAMED = 10


class Gap(NamedTuple):
    root: Path
    path: str
    is_folder: bool
    # None for a file that no rule excludes, but that could not be indexed.
    kind: Kind | None
    why: str

    @property
    def may_answer(self) -> bool:
        """It is the project's own text, which a reader would take to have been searched."""
        return self.kind is Kind.CREDENTIALS or not (self.kind or self.why in (BINARY, LINK))

    @property
    def uri(self) -> str:
        return uri_below(self.root, self.path)

    @property
    def reason(self) -> str:
        if self.kind is Kind.LOCK_FILE:
            return "a lock file: give its path to `read` or `grep`"
        return f"{'withheld' if self.kind else 'skipped'}: {self.why}"


class Gaps:
    def __init__(self, folders: Mapping[Path, FolderIndex], roots: Roots) -> None:
        self._folders, self._roots = folders, roots

    def under(self, paths: Sequence[str] = ()) -> list[Gap]:
        return [gap for gap in self._all() if is_under(gap.root, gap.path, paths)]

    def lock_files(self, paths: Sequence[str] = ()) -> list[Gap]:
        return [
            Gap(root, path, False, exclusion.kind, exclusion.kind.value)
            for root, folder in self._folders.items()
            for path, exclusion in folder.state.excluded.items()
            if exclusion.kind is Kind.LOCK_FILE and is_under(root, path, paths)
        ]

    def why_absent(self, root: Path, path: str) -> str | None:
        """A sentence on a path that is not indexed, or None where there is nothing to index."""
        folder, name = self._folders.get(root), self._roots.name(root, path) or "."
        if not folder or not folder.may_be_read:
            return None
        try:
            is_folder, problem = not path or stat.S_ISDIR(status_within(root, path).st_mode), None
        except Unreadable as error:
            is_folder, problem = False, str(error)
        exclusion = folder.rules.exclusion(path, is_folder)
        if exclusion and exclusion.kind is Kind.FOOTNOTEIGNORE:
            return f"{name} is withheld, if it exists: a .footnoteignore excludes that path."
        if problem == GONE:
            return None
        if exclusion and not problem:
            return f"{name} exists, but is withheld: {exclusion.kind.value} are excluded."
        if is_folder:
            return f"{name} is a folder. List it with the tool `files`."
        reason = problem or skipped(folder).get(path) or "it is not indexed yet"
        return f"{name} exists, but was skipped: {reason}."

    def not_searched(self, paths: Sequence[str]) -> list[str]:
        """The notice for a look-up that found nothing in these paths."""
        gaps = self.under(paths)
        named = self._named(gap for gap in gaps if gap.may_answer)
        kinds = {gap.kind.value for gap in gaps if gap.kind and not gap.may_answer}
        if any(
            exclusion.kind is Kind.FOOTNOTEIGNORE and is_under(root, path, paths)
            for root, folder in self._folders.items()
            for path, exclusion in folder.state.excluded.items()
        ):
            kinds.add("what a .footnoteignore excludes")
        parts = [*([named] if named else []), *sorted(kinds)]
        notices = [f"These were not searched: {'; '.join(parts)}."] if parts else []
        return [*self.unindexed(), *notices]

    def unindexed(self) -> list[str]:
        """The user is given the causes too, which can quote their rules."""
        states = ((root, folder.state) for root, folder in self._folders.items())
        empty = [root.name for root, s in states if not (s.is_indexing or s.layers.has_text)]
        if not self._folders:
            return ["No folder is open, so only the files that are open can be searched."]
        return [f"Nothing in the folder {some(empty)} is indexed."] if empty else []

    def beside(self, passages: Iterable[Passage]) -> list[str]:
        """The notice of files that lie in the folders of these passages, or above them."""
        folders = {posixpath.dirname(passage.uri) + "/" for passage in passages}
        near = (
            gap
            for gap in self._all()
            if gap.may_answer
            and (folder := posixpath.dirname(gap.uri) + "/")
            and any(other.startswith(folder) for other in folders)
        )
        named = self._named(near)
        return [f"Near this code lie files that cannot be seen: {named}."] if named else []

    def _named(self, gaps: Iterable[Gap]) -> str:
        nearest = sorted(gaps, key=lambda gap: (gap.path.count("/"), gap.path))
        names = [f"{self._roots.name(gap.root, gap.path)} ({gap.reason})" for gap in nearest]
        return some(names, MOST_NAMED)

    def _all(self) -> Iterator[Gap]:
        for root, folder in self._folders.items():
            for path, exclusion in folder.state.excluded.items():
                if path and exclusion.kind not in (Kind.FOOTNOTEIGNORE, Kind.VERSION_CONTROL):
                    yield Gap(root, path, exclusion.is_folder, exclusion.kind, exclusion.kind.value)
            for path, reason in skipped(folder).items():
                yield Gap(root, path, False, None, reason)
