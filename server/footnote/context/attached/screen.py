"""Text from outside, as it may be sent: masked, and without what it quotes of excluded files."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from footnote.base.errors import FootnoteError
from footnote.base.text import some, split_lines
from footnote.base.uris import to_uri
from footnote.context.attached.patches import FileDiff, file_diffs, has_diff
from footnote.context.provider import Sources
from footnote.evidence.document import Document
from footnote.evidence.gate import mask
from footnote.workspace.exclusion import Exclusion, Kind
from footnote.workspace.files import find_root

WITHHELD = "[withheld]"
# Each takes a verdict on its path.
MOST_DIFFS = 2000
# A log may well speak of a built or ignored file. It may not quote these.
PRIVATE = (Kind.FOOTNOTEIGNORE, Kind.CREDENTIALS)

# How grep, `head` with several files, and a traceback say whose line they quote.
_QUOTES = re.compile(
    r"""(?P<row>(?:\w:)?[^\s:]{1,300}?)(?::(?!\ \S|\d+(?:\s|$))|-\d+-)
    | ==>\ (?P<rest>.{1,300})\ <==$ | .{0,100}?File\ "(?P<next>[^"]{1,300})",\ line\ """,
    re.VERBOSE,
)


@dataclass
class Screened:
    # As many as the text had. One that is withheld is blank.
    lines: list[str]
    # Each file's diff, with the URI that it has or would have in the workspace.
    diffs: list[tuple[FileDiff, str]] = field(default_factory=list)
    withheld: dict[str, Kind] = field(default_factory=dict)
    is_cut: bool = False

    def notices(self, name: str) -> list[str]:
        """A path that a `.footnoteignore` names is never volunteered."""
        hidden = [path for path, kind in self.withheld.items() if kind is Kind.FOOTNOTEIGNORE]
        names = [f"{p} ({kind.value})" for p, kind in self.withheld.items() if p not in hidden]
        parts = [some(names)] * bool(names)
        parts += [f"{len(hidden):,} that your .footnoteignore names"] * bool(hidden)
        withheld = f"What {name} holds of excluded files is withheld: {'; '.join(parts)}."
        cut = f"All that follows the first {MOST_DIFFS:,} files' diffs in {name} is left out."
        return [withheld] * bool(parts) + [cut] * self.is_cut


class Screen:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        # Git gives paths from the top of the repository, and other tools from where they ran.
        roots = sources.roots.paths
        self._bases = list(dict.fromkeys([*map(find_root, roots), *roots]))
        with suppress(OSError):
            if (here := Path.cwd()) not in self._bases and sources.index.locate(here).folder:
                self._bases.append(here)
        self._names: dict[str, set[str]] = {}

    def screened(self, text: str, name: str = "") -> Screened:
        raw = split_lines(text)
        result = Screened(split_lines(mask(text, name)))
        for number, diff in enumerate(file_diffs(raw) if has_diff(text) else ()):
            if number == MOST_DIFFS:
                del result.lines[diff.start :], raw[diff.start :]
                result.is_cut = True
                break
            files = [self._file(path) for path in diff.paths]
            if barred := [(file, why) for file, why in files if why]:
                result.withheld[self._name(barred[-1][0])] = barred[-1][1].kind
                result.lines[diff.start : diff.stop] = [""] * (diff.stop - diff.start)
                result.lines[diff.start] = WITHHELD
            elif files:
                result.diffs.append((diff, to_uri(files[-1][0])))
                self._mask_diff(diff, files[-1][0], raw, result.lines)
        self._withhold_quotes(raw, result)
        return result

    def _file(self, written: str) -> tuple[Path, Exclusion | None]:
        """The file that a diff's path most likely means. In doubt, an excluded one."""
        written = written.replace("\\", "/").replace("\0", "")
        prefix, _, rest = written.partition("/")
        # Git puts one letter before a path. Any other folder may be part of it, or may not.
        paths = [rest] if len(prefix) == 1 and rest else [written, *[rest] * bool(prefix and rest)]
        files = [Path(os.path.abspath(base / path)) for path in paths for base in self._bases]
        there = [file for file in files if os.path.lexists(file)]
        likely = dict.fromkeys([*there, files[0]] if there else files)
        verdicts = [(file, self._sources.index.barred(file)) for file in likely]
        return next((each for each in verdicts if each[1]), verdicts[0])

    def _name(self, file: Path) -> str:
        base = next((base for base in self._bases if file.is_relative_to(base)), file.parent)
        return file.relative_to(base).as_posix()

    def _mask_diff(self, diff: FileDiff, file: Path, raw: list[str], lines: list[str]) -> None:
        """Each side is masked as its file is. The file now may show what a hunk alone does not."""
        now = self.document(to_uri(file))
        is_masked = now and now.text != now.raw
        known = dict(zip(split_lines(now.raw), now.lines, strict=True)) if now and is_masked else {}
        rows = [row for hunk in diff.hunks for row in hunk.rows]
        for row in rows:
            lines[row.at] = raw[row.at]
        for other in "+-":
            side = [row for row in rows if row.sign != other]
            texts = [known.get(text := lines[r.at][r.column :], text) for r in side]
            masked = mask("\n".join(texts), self._name(file)).split("\n")
            for row, text in zip(side, masked, strict=False):
                lines[row.at] = raw[row.at][: row.column] + text

    def document(self, uri: str) -> Document | None:
        """Only an indexed file, so that no text can have another one read."""
        snapshot = self._sources.snapshot
        return snapshot.document(file) if (file := snapshot.file(uri)) else None

    def _withhold_quotes(self, raw: list[str], result: Screened) -> None:
        kinds: dict[str, Kind | None] = {}
        is_within = False
        for at, found in enumerate(map(_QUOTES.match, raw)):
            how = found.lastgroup if found else None
            if found and how:
                if (path := found[how]) not in kinds:
                    kinds[path] = next(self._private(path), None)
                if kind := kinds[path]:
                    result.withheld[path] = kind
                    result.lines[at] = WITHHELD
                    if how == "next" and "File " not in "".join(raw[at + 1 : at + 2]):
                        result.lines[at + 1 : at + 2] = [""] * (at + 1 < len(raw))
                is_within = bool(kind) if how == "rest" else is_within
            if is_within and how != "rest":
                result.lines[at] = ""

    def _private(self, written: str) -> Iterator[Kind]:
        """Most words before a colon are no path, which a folder's list of names quickly shows."""
        path = written.replace("\\", "/").removeprefix("./")
        is_absolute = "/" in path and os.path.isabs(path)
        for base in self._bases:
            if (key := str(base)) not in self._names:
                self._names[key] = set(os.listdir(base)) if base.is_dir() else set()
            if (is_absolute or path.partition("/")[0] in self._names[key]) and "\0" not in path:
                file = base / path
                why = os.path.isfile(file) and self._sources.index.barred(file)
                if why and why.kind in PRIVATE:
                    yield why.kind

    def check_source(self, file: Path) -> None:
        """Of a file that was redirected in. A log that git ignores is what people attach."""
        if (why := self._sources.index.barred(file)) and why.kind in PRIVATE:
            raise FootnoteError(f"{file.name} is excluded by {why.rule}, so it is never sent.")
