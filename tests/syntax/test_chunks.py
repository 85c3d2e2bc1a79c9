import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnote.base.text import split_lines
from footnote.languages import LANGUAGES
from footnote.syntax.chunks import LONGEST
from footnote.syntax.parse import outline

ALL = [*(name for name, row in LANGUAGES.items() if row.is_outlined), "text"]
PIECES = [
    *("\n", "\n\n", "    ", "\t", "\f", "\u2028", "é😀", "{", "}", "(", ")", ";", '"""', "`", "\\"),
    *("def f():", "class A:", "function f() {", "func f() {", "fn f() {", "int f(void) {", "end"),
    *(
        *("create table a (", "a <- function() {", "type A {", "a:", "- ", '"a": {', "[a]"),
        *("<script>", "</script>", "---", "@end"),
        "# a",
        "// a",
        "/* a",
        "*/",
        "@a",
        "a = 1",
        "#define A ",
        "====",
        "TEST(a, b) {",
        "word " * 90,
    ),
]


def pieces(text, language):
    lines, found = split_lines(text), outline(text, LANGUAGES[language])
    return [
        (
            found.definitions[chunk.definition].name if chunk.definition >= 0 else None,
            "\n".join(lines[chunk.start - 1 : chunk.end]),
        )
        for chunk in found.chunks
    ]


def check(text, language):
    found, count = outline(text, LANGUAGES[language]), len(split_lines(text))
    covered = [line for chunk in found.chunks for line in range(chunk.start, chunk.end + 1)]
    assert covered == list(range(1, count + 1))
    assert all(chunk.start <= chunk.end for chunk in found.chunks)
    assert all(1 <= d.start <= d.line <= d.end <= count for d in found.definitions)
    assert all(d.name and d.parent < index for index, d in enumerate(found.definitions))
    return found


@pytest.mark.parametrize("language", ALL)
@given(parts=st.lists(st.sampled_from(PIECES), max_size=80))
def test_chunks_cover_every_line_once(language, parts):
    text = "".join(parts)
    assert check(text, language) == outline(text, LANGUAGES[language])


def test_each_method_has_a_chunk_and_the_header_another():
    text = (
        "import os\nA = 1\nB = 2\n\n# Keeps jobs.\nclass Queue:\n    size = 0\n\n"
        "    # Waits.\n    @timed\n    def take(self):\n        def inner():\n            pass\n\n"
        "    def put(self): pass\n"
    )
    assert pieces(text, "python") == [
        (None, "import os\nA = 1\nB = 2\n"),
        ("Queue", "# Keeps jobs.\nclass Queue:\n    size = 0\n"),
        (
            "take",
            "    # Waits.\n    @timed\n    def take(self):\n"
            "        def inner():\n            pass\n",
        ),
        ("put", "    def put(self): pass"),
    ]


def test_closing_braces_and_blank_lines_join_the_chunk_before():
    text = "\n\nclass A {\n  void f() {}\n\n}\n\n\nclass B {\n  void g() {}\n}\n"
    assert [piece for _, piece in pieces(text, "java")] == [
        "\n\nclass A {",
        "  void f() {}\n\n}\n\n",
        "class B {",
        "  void g() {}\n}",
    ]


def test_functions_in_a_long_wrapper_have_their_own_chunks():
    inner = "".join(f"  function f{n}() {{\n    return {'1 + ' * 20}1;\n  }}\n" for n in range(40))
    names = [name for name, _ in pieces(f"function plugin() {{\n{inner}}}\n", "javascript")]
    assert names == ["plugin", *(f"f{n}" for n in range(40))]


def test_a_long_function_is_split_between_statements():
    statement = "    if ready:\n        send(\n            first_argument,\n        )\n"
    found = pieces("def run():\n" + statement * 100, "python")
    assert len(found) > 3
    assert all(name == "run" and 300 <= len(piece) <= LONGEST for name, piece in found)
    assert all(piece.startswith("    if ready:") for _, piece in found[1:])


def test_one_line_definitions_are_merged():
    found = pieces("".join(f"#define REGISTER_{n} {n}\n" for n in range(500)), "c")
    assert all(700 <= len(piece) <= LONGEST for _, piece in found[:-1])


def test_text_is_cut_at_paragraphs_and_markdown_at_headings():
    paragraph = "Start of a paragraph.\n" + "More words in it.\n" * 20 + "\n"
    assert all(piece.startswith("Start") for _, piece in pieces(paragraph * 20, "text"))
    found = pieces("Intro\n# One\ntext\n## Two\ntext\n", "markdown")
    assert found == [(None, "Intro"), ("One", "# One\ntext"), ("Two", "## Two\ntext")]


@given(edited=st.integers(0, 7), added=st.integers(1, 200))
def test_an_edit_changes_only_that_functions_chunks(edited, added):
    def source(extra):
        bodies = ["\tstep()\n" * (3 + extra * (n == edited)) for n in range(8)]
        return "".join(f"var v{n} = 1\n\nfunc f{n}() {{\n{b}}}\n\n" for n, b in enumerate(bodies))

    changed = set(pieces(source(0), "go")) ^ set(pieces(source(added), "go"))
    assert {name for name, _ in changed} == {f"f{edited}"}


HOSTILE = {
    "nested brackets": ("python", "x = " + "[" * 10_000 + "]" * 10_000),
    "unclosed brackets": ("javascript", "(" * 10_000),
    "nested functions": ("javascript", "function f() {\n" * 3000 + "}\n" * 3000),
    "one long line": ("typescript", "const a = [" + "12345678," * 100_000 + "];"),
    "ten megabytes of macros": ("c", "#define REGISTER 0x1\n" * 500_000),
    "unclosed comments": ("c", "/* a\n" * 50_000),
    "endless comparison": ("java", "List<" * 20_000),
    "endless wrong expression": ("java", "x=>" * 20_000),
    "blank lines": ("go", "func f() {\n" + "\n" * 500_000),
    "headings": ("markdown", "# a\n" * 50_000),
    "a lone surrogate": ("python", "def f():\n    return '\ud800'\n"),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_text_is_still_covered(name):
    language, text = HOSTILE[name]
    check(text, language)
