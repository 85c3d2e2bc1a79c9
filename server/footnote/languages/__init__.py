"""The registry of languages. Nothing outside this package names a language or an ending."""

import re
from collections import Counter
from functools import cache, partial
from importlib import import_module

from msgspec.structs import replace

from footnote.languages.cells import Section, magic_of, sections, without_magics
from footnote.languages.model import Language

_MODULES = """
    bash c cells components cpp csharp dart elixir go graphql haskell java javascript json kotlin
    lua markdown objc php powershell protobuf python r restructuredtext ruby rust scala sql swift
    terraform toml typescript unparsed yaml zig
"""
LANGUAGES: dict[str, Language] = {
    value.name: value
    for module in _MODULES.split()
    for value in vars(import_module(f"{__name__}.{module}")).values()
    if isinstance(value, Language)
}
TEXT = LANGUAGES["text"]
NOTEBOOK_FILES = [f"**/*.{row.endings}" for row in LANGUAGES.values() if row.has_cells]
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
    if language.has_cells:
        kinds = Counter(section.kind for section in sections(text) if section.is_code)
        return _in_cells(_called(kinds.most_common(1)[0][0])) if kinds else language
    if text.startswith("#!") and not language.is_outlined:
        for word in re.split(r"[\s/]+", text[2:200].partition("\n")[0]):
            if program := _any_of("interpreters").fullmatch(word.rstrip("0123456789.")):
                return LANGUAGES[str(program.lastgroup)]
    others = _MISTAKEN[language.name]
    return next((row for row in others if re.search(row.mistaken_for[1], f"\n{text}")), language)


def cell_language(section: Section, lines: list[str]) -> Language:
    """`lines` are the notebook's."""
    if (
        section.is_code
        and section.start < section.end
        and (magic := magic_of(lines[section.start]))
    ):
        # Others, such as `%%time`, leave the cell in the kernel's language.
        if magic.startswith("/"):
            return language_of(magic)
        if (named := _called(magic)) is not LANGUAGES["code"]:
            return named
    return _called(section.kind) if section.is_code or section.kind in LANGUAGES else TEXT


def _called(name: str) -> Language:
    """As a kernel, an editor or a magic calls it."""
    name = {"c++": "cpp", "c#": "csharp", "shellscript": "bash", "shell": "bash"}.get(name, name)
    program = _any_of("interpreters").fullmatch(name.rstrip("0123456789"))
    found = LANGUAGES.get(str(program.lastgroup) if program else name) or _BY_ENDING.get(name)
    return found if found and not found.has_cells else LANGUAGES["code"]


@cache
def _in_cells(kernel: Language) -> Language:
    return replace(kernel, has_cells=True, as_code=partial(_kernels_code, kernel))


def _kernels_code(kernel: Language, text: str) -> str:
    lines = text.split("\n")
    code = [""] * len(lines)
    for section in sections(text):
        if cell_language(section, lines) is kernel:
            code[section.start : section.end] = lines[section.start : section.end]
    return without_magics("\n".join(code))


@cache
def _any_of(field: str) -> re.Pattern[str]:
    """The patterns that the languages have in this field, each as a group with its name."""
    patterns = ((name, getattr(row, field)) for name, row in LANGUAGES.items())
    return re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in patterns if pattern))
