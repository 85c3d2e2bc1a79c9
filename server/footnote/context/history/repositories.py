"""Which repository's past a question or a call is about."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from footnote.base.errors import FootnoteError
from footnote.base.settings import NO_HISTORY, Settings
from footnote.base.uris import to_path
from footnote.context.provider import Sources
from footnote.git.commits import Address, show
from footnote.git.past import Past
from footnote.index.live import Index
from footnote.workspace.files import find_repository, refusal
from footnote.workspace.rules import Rules


class NoHistory(FootnoteError):
    """Nothing is wrong: there is just no past to draw on."""


class Repositories:
    def __init__(self, index: Index, settings: Settings) -> None:
        if not settings.git_history:
            raise NoHistory(NO_HISTORY)
        self._index, self._settings = index, settings

    def at(self, top: Path, root: Path) -> Past:
        held = (f.rules for f in self._index.folders.values() if f.real_root == root)
        rules = next(held, None) or Rules(root, self._settings.include)
        return Past(top, root, rules, self._settings.max_file_bytes, self._settings.legacy_encoding)

    def holding(self, file: Path) -> tuple[Past, str]:
        """The innermost repository of a file or a folder, which may be gone, and its path there."""
        location = self._index.locate(file)
        # A repository of dotfiles in the home folder is not that of everything below it.
        if not (top := find_repository(location.file)) or refusal(top):
            raise NoHistory(f"{file.name} is not in a git repository, so it has no history.")
        past = self.at(top, location.folder.real_root if location.folder else top)
        return past, "/".join(location.file.relative_to(top).parts)

    def of_uri(self, uri: str) -> tuple[Past, str]:
        if not (file := to_path(uri)):
            raise NoHistory("This text has never been saved, so it has no history.")
        return self.holding(file)

    def text(self, uri: str) -> tuple[str, str]:
        """A name for what a commit's `uri` stands for, and its text."""
        address = Address.of(uri)
        shown = show(self.at(address.top, address.root), address.commit, address.base)
        return shown.text(address.part, address.file)

    def of_workspace(self, sources: Sources) -> list[Past]:
        """Those of its folders or, where they only hold clones, those."""
        with suppress(NoHistory):
            return self.around(sources.roots.paths)
        return self.around(sources.checkouts())

    def around(self, folders: Iterable[Path]) -> list[Past]:
        """Those of any of these folders. It fails only if none has one."""
        found, failure = {}, NoHistory("No folder is open, so there is no repository.")
        for folder in folders:
            try:
                past, _ = self.holding(folder)
                found[past.store.top, past.root] = past
            except NoHistory as error:
                failure = error
        if not found:
            raise failure
        return list(found.values())
