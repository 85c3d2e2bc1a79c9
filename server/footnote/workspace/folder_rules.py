"""The rules in force in one folder, and their verdict on each of its entries."""

import os
import sys
import unicodedata
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from footnote.git.config import Repository
from footnote.workspace import builtin
from footnote.workspace.exclusion import Exclusion, Kind, strongest
from footnote.workspace.include import Include, is_meant
from footnote.workspace.patterns import Line, Patterns


class IgnoreFile(NamedTuple):
    """An ignore file as one folder sees it: `way` leads from the file's folder to that one."""

    patterns: Patterns
    source: str
    kind: Kind
    is_readable: bool = True
    way: bytes = b""

    def below(self, entry: bytes) -> "IgnoreFile":
        return self._replace(way=self.way + entry + b"/")


@dataclass
class FolderRules:
    location: str
    ignore_case: bool = False
    # In each, the strongest file is first.
    git: tuple[IgnoreFile, ...] = ()
    own: tuple[IgnoreFile, ...] = ()
    # The working trees that hold the folder.
    repositories: tuple[Repository, ...] = ()
    # Built-in globs that apply in this folder alone.
    local: builtin.Globs | None = None
    # Here a name such as `secrets.yaml` is a subject, and not a store of secrets.
    describes: bool = False
    # What excludes the folder, or one above it. Its entries inherit that.
    inherited: Exclusion | None = None
    # None where it can lift nothing. `way` leads here from the workspace folder.
    include: Include | None = None
    way: bytes = b""
    is_included: bool = False
    children: dict[str, "FolderRules"] = field(default_factory=dict)

    @property
    def closed(self) -> Exclusion | None:
        """Why nothing in this folder counts."""
        return None if self.include else self.inherited

    def exclusion(self, name: str, is_dir: bool) -> Exclusion | None:
        """None also for an excluded folder that must be entered, to reach what is included."""
        entry = entry_of(name)
        verdict, built_in = self._verdicts(entry, is_dir)
        return verdict and self._after_include(entry, is_dir, verdict, built_in)

    def below(self, name: str) -> "FolderRules":
        """What a subfolder takes over from this one."""
        entry = entry_of(name)
        verdict, built_in = self._verdicts(entry, True)
        is_open = not (verdict and self._after_include(entry, True, verdict, built_in))
        line = self._include_line(entry)
        return FolderRules(
            os.path.join(self.location, name),
            self.ignore_case,
            tuple(file.below(entry) for file in self.git),
            tuple(file.below(entry) for file in self.own),
            self.repositories,
            inherited=verdict,
            include=self.include if is_open else None,
            way=self.way + entry + b"/",
            is_included=is_open and (line.excludes if line else self.is_included),
        )

    def _include_line(self, subfolder: bytes) -> Line | None:
        return self.include.patterns.match(self.way, subfolder, True) if self.include else None

    def close_unless_included(self, child: "FolderRules", name: str, why: Exclusion) -> None:
        """For a subfolder that only its contents show to be excluded."""
        line = self._include_line(entry_of(name))
        if not (child.include and line and line.excludes and is_meant(line)):
            child.inherited, child.is_included = strongest(child.inherited, why), False
            if not (self.include and self.include.leads_through(self.way, entry_of(name), True)):
                child.include = None

    def _verdicts(self, entry: bytes, is_dir: bool) -> tuple[Exclusion | None, Exclusion | None]:
        """The verdict as if nothing were included, and the built-in list's alone."""
        built_in = builtin.exclusion(entry, is_dir, self.describes) or (
            self.local.exclusion(entry, is_dir) if self.local else None
        )
        own = decide(self.own, entry, is_dir) if self.own else None
        git = decide(self.git, entry, is_dir)
        if not (own or built_in or git or self.inherited):
            return None, None
        return strongest(self.inherited, own, built_in, git), built_in

    def _after_include(
        self, entry: bytes, is_dir: bool, verdict: Exclusion, built_in: Exclusion | None
    ) -> Exclusion | None:
        if not self.include or verdict.kind is Kind.FOOTNOTEIGNORE:
            return verdict
        line = self.include.patterns.match(self.way, entry, is_dir)
        if line.excludes if line else self.is_included:
            if not built_in or (line and is_meant(line)):
                return None
            verdict = built_in
        if is_dir and self.include.leads_through(self.way, entry, built_in is not None):
            return None
        # The scan meets this entry, and not the folder that the rule named, as the topmost.
        return replace(verdict, is_folder=is_dir)


def decide(files: tuple[IgnoreFile, ...], entry: bytes, is_dir: bool) -> Exclusion | None:
    for file in files:
        if line := file.patterns.match(file.way, entry, is_dir):
            if not file.is_readable:
                return Exclusion(file.kind, f"{file.source}, which cannot be read as text", is_dir)
            rule = f"`{line.text}` in {file.source}, line {line.number}"
            return Exclusion(file.kind, rule, is_dir) if line.excludes else None
    return None


def _composed(name: str) -> bytes:
    return os.fsencode(unicodedata.normalize("NFC", name))


# A name as patterns see it. On macOS, git composes the accents that Finder writes apart.
entry_of = _composed if sys.platform == "darwin" else os.fsencode
