"""The gate that all outgoing text passes: it masks credentials, and moves no line."""

import re
from functools import cache
from typing import TYPE_CHECKING

from footnote.base.errors import FootnoteError
from footnote.languages import TEXT, dialect, language_of

if TYPE_CHECKING:
    from footnote.evidence.credentials.detector import Mode, Scanner

# Stored records hold what the gate let through. Raise this with any change to what it masks.
VERSION = 7
MASK = "[masked]"

_TRANSLATIONS = re.compile(r"(?:^|/)(?:_?locales?|i18n|l10n|lang|translations?|values-\w+)/")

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
    """`text` with each credential replaced by MASK, or `text` itself if it holds none."""
    mode = mask_mode(path)
    if mode == "prose" and text.startswith("#!"):
        mode = "config" if dialect(text, TEXT).masking == "config" else "code"
    return _masked(text, mode, _scanner())


def check() -> None:
    """Raises unless masking works on this Python. `mask` does so too."""
    _scanner()


def _masked(text: str, mode: "Mode", scanner: "Scanner") -> str:
    pieces, position = [], 0
    for start, end in sorted(scanner.spans(text, mode)):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*pieces, text[position:]]) if pieces else text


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
