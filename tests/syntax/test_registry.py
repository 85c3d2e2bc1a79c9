import ast
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import footnote
from footnote.index.roles import Role, role_of
from footnote.languages import LANGUAGES, dialect, language_of

SOURCE = Path(footnote.__file__).parent
ENDINGS = Counter(ending for row in LANGUAGES.values() for ending in row.endings.split())
# These list particular files and values, such as `secrets.json`, which decide no language.
OF_FILES = {"builtin.py", "values.py"}


def names_a_language(text):
    names = {name for name, row in LANGUAGES.items() if row.is_outlined}
    # These have other meanings too.
    names -= {"json", "markdown", "r", "sql"}
    words = re.findall(r"\w+", text)
    listed = {word for word in words if word in ENDINGS}
    is_ending = text.startswith(".") and text[1:] in ENDINGS
    return text in names or is_ending or (len(listed) > 2 and 2 * len(listed) > len(words))


@pytest.mark.parametrize("text", ["python", ".go", "py js rb", r"\.(md|rst|adoc)$"])
def test_a_mention_of_a_language_is_recognised(text):
    assert names_a_language(text)


def test_nothing_outside_the_registry_names_a_language_or_an_ending():
    found = []
    for file in SOURCE.rglob("*.py"):
        if "languages" in file.relative_to(SOURCE).parts or file.name in OF_FILES:
            continue
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
        # The end of a name that is being made is no test of one.
        made = {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                is_named = node not in made and names_a_language(node.value)
            else:
                module = getattr(node, "module", None) or ""
                is_named = re.match(
                    r"footnote\.languages\.(?!cells|libraries$|model|modules)", module
                )
            found += [f"{file.name}:{node.lineno}"] if is_named else []
    assert found == []


def test_no_two_languages_have_one_ending():
    assert [ending for ending, count in ENDINGS.items() if count > 1] == []


def test_importing_the_registry_compiles_no_pattern_and_loads_no_grammar():
    script = (
        "import re, sys, msgspec, pathlib, footnote; re.purge(); import footnote.languages;"
        "print(len(re._cache), 'tree_sitter' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "0 False\n"


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        ("A.PY", "", "python"),
        ("Rakefile", "", "ruby"),
        ("dockerfile.go", "", "go"),
        ("bin/go", "#!/bin/sh\n", "bash"),
        ("run.cgi", "#!/usr/bin/python3.11 -u\n", "python"),
        ("a.h", "int a;\n", "c"),
        ("a.h", "namespace a {}\n", "cpp"),
    ],
)
def test_a_file_has_the_language_of_its_path_and_text(path, text, name):
    assert dialect(text, language_of(path)).name == name


@pytest.mark.parametrize(
    ("role", "paths"),
    [
        (Role.SOURCE, "a.py src/Rakefile"),
        (Role.TEST, "conftest.py a/b.bats a_test.go"),
        (Role.DOCS, "README a.txt a.md docs/a.json"),
        (Role.CONFIG, "CMakeLists.txt requirements-dev.txt a.csproj .editorconfig LICENSE a.yml"),
        (Role.OTHER, "a.css a.pl"),
    ],
)
def test_a_path_tells_what_a_file_is_for(role, paths):
    assert {role_of(path) for path in paths.split()} == {role}
