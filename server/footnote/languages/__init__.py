"""The registry of languages. Nothing outside this package names a language or an ending."""

import re
from functools import cache
from importlib import import_module

from footnote.languages.model import Language

_MODULES = """
    bash c components cpp csharp dart elixir go graphql haskell java javascript json kotlin lua
    markdown objc php powershell protobuf python r restructuredtext ruby rust scala sql swift
    terraform toml typescript unparsed yaml zig
"""
LANGUAGES: dict[str, Language] = {
    value.name: value
    for module in _MODULES.split()
    for value in vars(import_module(f"{__name__}.{module}")).values()
    if isinstance(value, Language)
}
TEXT = LANGUAGES["text"]
FOLDER_FILES = frozenset(stem for row in LANGUAGES.values() for stem in row.folder_files)

_BY_ENDING = {ending: row for row in LANGUAGES.values() for ending in row.endings.split()}
_MISTAKEN = {
    name: [row for row in LANGUAGES.values() if row.mistaken_for[0] == name] for name in LANGUAGES
}


def language_of(path: str) -> Language:
    """As far as a path tells. `dialect` tells the rest."""
    name = path.rpartition("/")[2].lower()
    _, dot, ending = name.rpartition(".")
    found = _BY_ENDING.get(ending, TEXT)
    if found.is_outlined and dot:
        return found
    if whole := _any_of("files").fullmatch(name):
        return LANGUAGES[str(whole.lastgroup)]
    # A script called `go` is not written in Go.
    return TEXT if found.is_outlined else found


def has_dialects(language: Language) -> bool:
    return not language.is_outlined or bool(_MISTAKEN[language.name])


def dialect(text: str, language: Language) -> Language:
    """The language, corrected by what a path cannot tell: C++ in a `.h` file, or a `#!` line."""
    if text.startswith("#!") and not language.is_outlined:
        for word in re.split(r"[\s/]+", text[2:200].partition("\n")[0]):
            if program := _any_of("interpreters").fullmatch(word.rstrip("0123456789.")):
                return LANGUAGES[str(program.lastgroup)]
    others = _MISTAKEN[language.name]
    return next((row for row in others if re.search(row.mistaken_for[1], f"\n{text}")), language)


@cache
def _any_of(field: str) -> re.Pattern[str]:
    """The patterns that the languages have in this field, each as a group with its name."""
    patterns = ((name, getattr(row, field)) for name, row in LANGUAGES.items())
    return re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in patterns if pattern))
