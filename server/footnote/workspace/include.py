"""The `include` setting: patterns that lift git's rules and the built-in list."""

import os
from collections.abc import Sequence

from footnote.workspace import builtin
from footnote.workspace.patterns import Line, parse


class Include:
    """Lines in git's ignore syntax, which start at the workspace folder."""

    def __init__(self, lines: Sequence[str]) -> None:
        lines = ["/" + line[2:] if line.startswith("./") else line for line in lines]
        self.patterns = parse(os.fsencode("\n".join(lines)))
        paths = [line.strip("/").split("/") for line in lines if not line.startswith("!")]
        ways = ["/".join(names[:end]) for names in paths for end in range(1, len(names))]
        # `a/**` is also the way through every folder below `a`.
        ways += ["/".join(names) for names in paths if names[-1] == "**"]
        # The last line that matches is the one found, so those that spell a name come last.
        ways.sort(key=lambda way: not way.endswith("*"))
        self._ways = parse(os.fsencode("\n".join(f"/{way}" for way in ways)))

    def leads_through(self, way: bytes, entry: bytes, is_built_in: bool) -> bool:
        """Whether something below this excluded folder may be included."""
        line = self._ways.match(way, entry, True)
        return line is not None and (not is_built_in or is_meant(line))


def is_meant(line: Line) -> bool:
    """Whether a line is meant to lift the built-in list. `*.tfvars` is, and `*.json` is not."""
    name = line.text.rstrip("/").rpartition("/")[2]
    sample = os.fsencode(name.replace("*", "x"))
    return not name.startswith("*") or builtin.exclusion(sample, False) is not None
