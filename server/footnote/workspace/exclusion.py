"""Why a path does not count."""

from dataclasses import dataclass
from enum import Enum


class Kind(Enum):
    """Whose rule it is or, for the built-in list, what it names. The values are fit to show."""

    FOOTNOTEIGNORE = "your .footnoteignore"
    GIT = "files that git ignores"
    CREDENTIALS = "credential files"
    DEPENDENCY = "installed dependencies"
    LOCK_FILE = "lock files"
    GENERATED = "generated files"
    VERSION_CONTROL = "version control files"
    BACKUP = "swap files, backups and copies"
    WORKTREE = "other worktrees of the repository"


@dataclass(frozen=True)
class Exclusion:
    kind: Kind
    # For people: it completes "excluded by".
    rule: str
    # Whether the rule matched a folder, which may lie above the path that was asked about.
    is_folder: bool

    @property
    def dependency(self) -> bool:
        """An installed dependency is not indexed, but a selection in it may be asked about."""
        return self.kind is Kind.DEPENDENCY
