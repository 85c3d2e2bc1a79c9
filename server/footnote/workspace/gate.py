"""The gate that all outgoing text passes: it masks credentials, and moves no line."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from footnote.workspace.credentials.detector import Mode, Scanner

# Stored records hold what the gate let through. Raise this with any change to what it masks.
VERSION = 5
MASK = "[masked]"

_KINDS: "dict[Mode, str]" = {
    "code": """
        py pyi js jsx mjs cjs ts tsx mts cts go rs java c h cc cpp cxx hh hpp cs rb php kt kts swift
        scala lua ex exs hs zig dart m mm pl pm r jl ml fs clj erl groovy gradle vue svelte sql tf
        ino vb ps1
    """,
    "config": """
        yml yaml ini cfg conf cnf config properties toml env example sample template dist service
        sh bash zsh fish bat cmd dockerfile containerfile makefile mk
    """,
}
_MODES = {ending: mode for mode, endings in _KINDS.items() for ending in endings.split()}


def mask_mode(path: str) -> "Mode":
    """All that `mask` takes from a path: whether a value without quotes is a literal there."""
    name = path.rpartition("/")[2].lower()
    if name.startswith("dockerfile") or (name.startswith(".") and name.count(".") == 1):
        return "config"
    return _MODES.get(name.rpartition(".")[2], "prose")


def mask(text: str, path: str = "") -> str:
    """`text` with each credential replaced by MASK, or `text` itself if it holds none."""
    pieces, position = [], 0
    for start, end in sorted(_scanner().spans(text, mask_mode(path))):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*pieces, text[position:]]) if pieces else text


@cache
def _scanner() -> "Scanner":
    from footnote.workspace.credentials import assignments, detector, logins, shapes

    return detector.Scanner([*shapes.DETECTORS, *logins.DETECTORS, *assignments.DETECTORS])
