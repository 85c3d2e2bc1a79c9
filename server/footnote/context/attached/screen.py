"""Text from outside, as it may be sent: masked, and without what it quotes of excluded files."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from footnote.base.errors import FootnoteError
from footnote.base.text import some, split_lines
from footnote.base.uris import to_uri
from footnote.context.attached.patches import FileDiff, file_diffs, has_diff
from footnote.context.provider import Sources
from footnote.evidence.document import Document
from footnote.evidence.gate import MASK, mask
from footnote.workspace.exclusion import Exclusion, Kind
from footnote.workspace.files import find_root

WITHHELD = "[withheld]"
# Each takes a verdict on its path.
MOST_DIFFS = 2000
# A log may well speak of a built or ignored file. It may not quote these.
PRIVATE = (Kind.FOOTNOTEIGNORE, Kind.CREDENTIALS)

# How `head` with several files, a traceback and grep say whose line they quote.
_PART = re.compile(r"==> (.{1,300}) <==$")
_FRAME = re.compile(r'File "([^"]{1,300})", line ')
_ROW = re.compile(r"((?:\w:)?[^\s:][^:]{0,300}+):(?! \S|\d+(?:\s|$))")
# Grep's lines around a match. Only the path tells where it ends: it may hold a date.
_AROUND = re.compile(r"-(?=\d+-)")
_NUMBERS = re.compile(r"[:-](?:\d+[:-]){0,2}")
# Git repeats some earlier line of the file after a hunk's numbers.
_HEADING = re.compile(r"@@ (?=[^-\s])")
_WORD_CHANGES = re.compile(r"\[-(.{0,500}?)-\]|\{\+(.{0,500}?)\+\}")
# A hunk may start inside a key, past the line that says what it is.
_KEY_LINE = re.compile(r"\s*+(?=\S*[a-z])(?=\S*[A-Z])(?=\S*\d)[A-Za-z0-9+/]{60,76}={0,2}\s*")


@dataclass
class Screened:
    # As many as the text had. One that is withheld is blank.
    lines: list[str]
    # Each file's diff, with the URI that it has or would have in the workspace.
    diffs: list[tuple[FileDiff, str]] = field(default_factory=list)
    withheld: dict[str, Kind] = field(default_factory=dict)
    is_cut: bool = False
    # The URI of the file that it was read from.
    read_from: list[str] = field(default_factory=list)
    # For each line of grep's, by its place, the URI of its file.
    quotes: dict[int, str] = field(default_factory=dict)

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
        self._screen_quotes(raw, result)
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
        name = self._name(file)
        for other in "+-":
            side = [row for row in rows if row.sign != other]
            texts = [known.get(text := lines[r.at][r.column :], text) for r in side]
            for row, text in zip(side, _masked(texts, name), strict=False):
                lines[row.at] = raw[row.at][: row.column] + text
        for row in (row for row in rows if _WORD_CHANGES.search(raw[row.at])):
            versions = [
                _WORD_CHANGES.sub(side, raw[row.at][row.column :]) for side in (r"\1", r"\2")
            ]
            if (masked := _masked([known.get(v, v) for v in versions], name)) != versions:
                hidden = masked[masked[1] != versions[1]]
                lines[row.at] = raw[row.at][: row.column] + hidden
        hidden_lines = [line for line, shown in known.items() if line != shown]
        for at in (hunk.at for hunk in diff.hunks):
            if found := _HEADING.search(raw[at]):
                text = raw[at][found.end() :]  # It is cut to 80 characters.
                text = next((known[line] for line in hidden_lines if line.startswith(text)), text)
                lines[at] = raw[at][: found.end()] + _masked([text], name)[0]

    def document(self, uri: str) -> Document | None:
        """Only an indexed file, so that no text can have another one read."""
        snapshot = self._sources.snapshot
        return snapshot.document(file) if (file := snapshot.file(uri)) else None

    def _screen_quotes(self, raw: list[str], result: Screened) -> None:
        # For each path that is quoted: what it is private as, or None if it may be sent.
        kinds: dict[str, Kind | None] = {}
        files, is_within = cache(self._quoted_files), False

        def is_private(path: str) -> bool:
            if path not in kinds and files(path):
                kinds[path] = next(filter(None, map(self._private, files(path))), None)
            return bool(kinds.get(path))

        for at, line in enumerate(raw):
            if part := _PART.match(line):
                is_within = is_private(part[1])
            if is_within:
                result.lines[at] = WITHHELD if part else ""
            elif (frame := _FRAME.search(line, 0, 500)) and is_private(frame[1]):
                result.lines[at] = WITHHELD
                if "File " not in "".join(raw[at + 1 : at + 2]):
                    result.lines[at + 1 : at + 2] = [""] * (at + 1 < len(raw))
            paths = [row[1]] if (row := _ROW.match(line)) else []
            paths += (line[: dash.start()] for dash in _AROUND.finditer(line, 0, 300))
            if any(map(is_private, paths)):
                result.lines[at] = WITHHELD
        result.withheld |= {path: kind for path, kind in kinds.items() if kind}
        for path, rows in _rows_of(kinds, result.lines).items():
            if kinds[path]:
                for at, _ in rows:
                    result.lines[at] = WITHHELD
            else:
                result.quotes |= {at: uri for uri in self.held(files(path)[0]) for at, _ in rows}
                texts = _masked([result.lines[at][column:] for at, column in rows], path)
                for (at, column), text in zip(rows, texts, strict=True):
                    result.lines[at] = result.lines[at][:column] + text

    def _quoted_files(self, written: str) -> list[Path]:
        """Most words before a colon are no path, which a folder's list of names quickly shows."""
        path = written.replace("\\", "/").removeprefix("./")
        first = path.partition("/")[0]
        is_elsewhere = first == ".." or ("/" in path and os.path.isabs(path))
        bases = (base for base, names in self._names.items() if is_elsewhere or first in names)
        files = (Path(os.path.abspath(base / path)) for base in bases if "\0" not in path)
        return list(filter(os.path.isfile, files))

    @cached_property
    def _names(self) -> dict[Path, set[str]]:
        return {base: set(os.listdir(base)) for base in self._bases if base.is_dir()}

    def _private(self, file: Path) -> Kind | None:
        why = self._sources.index.barred(file)
        return why.kind if why and why.kind in PRIVATE else None

    def check_source(self, file: Path) -> None:
        """Of a file that was redirected in. A log that git ignores is what people attach."""
        if (why := self._sources.index.barred(file)) and why.kind in PRIVATE:
            raise FootnoteError(f"{file.name} is excluded by {why.rule}, so it is never sent.")

    def held(self, file: Path | None) -> list[str]:
        """The URI of a file whose text is sent, if a later rule could exclude it."""
        return [to_uri(file)] if file and not self._sources.index.barred(file) else []


def _masked(lines: list[str], path: str) -> list[str]:
    """Some lines of that file."""
    masked = mask("\n".join(lines), path).split("\n")
    return [MASK if _KEY_LINE.fullmatch(line) else line for line in masked]


def _rows_of(paths: Collection[str], lines: list[str]) -> dict[str, list[tuple[int, int]]]:
    """Each line that starts with one of these, as grep's do, and the column of what it quotes."""
    rows: dict[str, list[tuple[int, int]]] = {}
    sizes = sorted(set(map(len, paths)), reverse=True)
    for at, line in enumerate(lines if paths else ()):
        for size in sizes:
            if line[:size] in paths and (numbers := _NUMBERS.match(line, size)):
                rows.setdefault(line[:size], []).append((at, numbers.end()))
                break
    return rows
