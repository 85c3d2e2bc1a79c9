"""The gate that all outgoing text passes: it masks credentials and blobs, and moves no line."""

import re
from functools import cache
from typing import TYPE_CHECKING

from footnote.base.errors import FootnoteError
from footnote.evidence import blobs
from footnote.languages import TEXT, cell_language, dialect, language_of
from footnote.languages.cells import OUTPUT, Section, sections

if TYPE_CHECKING:
    from footnote.evidence.credentials.detector import Mode, Scanner

# Stored records hold what the gate let through. Raise this with any change to what it masks.
VERSION = 9
MASK = "[masked]"

_TRANSLATIONS = re.compile(r"(?:^|/)(?:_?locales?|i18n|l10n|lang|translations?|values-\w+)/")
_MAGIC = re.compile(r"\s*(?:\w+ *= *)?[%!]")
_SHOWN = re.compile(r"""\b([A-Za-z_]\w*+)["'\])} ]*+$""")

# What the gate must make of a sample before it is trusted. Each secret stands between bars.
_SAMPLE = (
    'DB_PASSWORD = "|swordfish|"\npassword = read_password()\n'
    'url = "pg://app:|otter9|@db"\nlogin(user, "|Otter-91!|")\n'
    f"# |ghp_{'a' * 36}|\n"
)


def mask_mode(path: str) -> "Mode":
    """All that `mask` takes from a path: whether a value without quotes is a literal there."""
    mode = language_of(path).masking
    return "labels" if mode != "code" and _TRANSLATIONS.search(path) else mode


def mask(text: str, path: str = "") -> str:
    """`text` with MASK for each credential and a mark for each blob. With none, `text` itself."""
    if language_of(path).has_cells and (cells := sections(text)):
        return _masked_cells(text.split("\n"), cells, _scanner())
    mode = mask_mode(path)
    if mode == "prose" and text.startswith("#!"):
        mode = "config" if dialect(text, TEXT).masking == "config" else "code"
    return _masked(text, mode, _scanner())


def check() -> None:
    """Raises unless masking works on this Python. `mask` does so too."""
    _scanner()


def _masked(text: str, mode: "Mode", scanner: "Scanner") -> str:
    secrets = [(start, end, MASK) for start, end in scanner.spans(text, mode)]
    if secrets and "PRIVATE KEY" in text:  # It is base64 too, but is to be called what it is.
        return blobs.without(blobs.replaced(text, secrets))
    return blobs.replaced(text, [*secrets, *blobs.marks(text)])


def _masked_cells(lines: list[str], cells: list[Section], scanner: "Scanner") -> str:
    """Each as what it holds. A line of IPython's own, such as `%env A=b`, is a shell's."""
    for cell in cells:
        if not (own := lines[cell.start : cell.end]):
            continue
        if cell.is_code:
            own = [_masked(x, "config", scanner) if _MAGIC.match(x) else x for x in own]
        elif cell.kind == OUTPUT and (shown := _SHOWN.search(lines[cell.start - 2][-200:])):
            # A cell that ends with `os.environ["DB_PASSWORD"]` shows that value, with no name.
            for number in {0, len(own) - 1}:
                named = f"{shown[1]}={own[number]}"
                own[number] = _masked(named, "config", scanner).removeprefix(f"{shown[1]}=")
        text = _masked("\n".join(own), cell_language(cell, lines).masking, scanner)
        lines[cell.start : cell.end] = text.split("\n")
    return "\n".join(lines)


@cache
def _scanner() -> "Scanner":
    from footnote.evidence.credentials import detector, logins, named, nearby, shapes

    scanner = detector.Scanner(
        [*shapes.DETECTORS, *logins.DETECTORS, *named.DETECTORS, *nearby.DETECTORS]
    )
    pieces = _SAMPLE.split("|")
    if _masked("".join(pieces), "code", scanner) != MASK.join(pieces[::2]):
        raise FootnoteError(
            "Masking failed its self-check on this Python, so nothing is shown or sent. "
            "Install Footnote on another version of Python."
        )
    return scanner
