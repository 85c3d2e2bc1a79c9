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
    RULE_FILE = "Footnote's own ignore files"
    WORKTREE = "other worktrees of the repository"


@dataclass(frozen=True)
class Exclusion:
    kind: Kind
    # For people: it completes "excluded by".
    rule: str
    # Whether the rule matched a folder, which may lie above the path that was asked about.
    is_folder: bool

    @property
    def may_be_asked_about(self) -> bool:
        """These are not indexed, but are no secret, so a selection in one is sent."""
        return self.kind in (Kind.DEPENDENCY, Kind.LOCK_FILE, Kind.WORKTREE, Kind.RULE_FILE)


# The other kinds lie at 2. So a dependency, which git nearly always ignores and much of which is
# minified, can be asked about, but its credentials are still credentials.
_STRENGTH = {
    Kind.FOOTNOTEIGNORE: 4,
    Kind.CREDENTIALS: 3,
    Kind.GIT: 1,
    Kind.LOCK_FILE: 0,
    Kind.WORKTREE: 0,
    Kind.RULE_FILE: 0,
}


def strongest(*exclusions: Exclusion | None) -> Exclusion | None:
    """Of equally strong ones, the first."""
    return max(filter(None, exclusions), key=lambda why: _STRENGTH.get(why.kind, 2), default=None)
