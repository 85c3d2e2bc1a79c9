"""Claude's text becomes Markdown that a real parser finds nothing live in."""

import random
import re

import pytest
from markdown_it import MarkdownIt

from footnote.answers.markdown import MarkdownWriter
from footnote.base.markdown import escape, plain_text, replace_markers, without_escapes

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PARSER.validateLink = lambda url: True
LIVE = {"html_block", "html_inline", "image", "link_open"}
PIECES = [
    *["`", "`", "``", "```", "````", "~~~", "~", "\n", "\n", "\n", "\n\n", " ", "  ", "    ", "\t"],
    *[
        "- ",
        "1. ",
        "> ",
        "\n> ```",
        "\n> ",
        "|",
        " | ",
        "\n|-|-|\n",
        "\n---\n",
        "-",
        ":",
        "\\",
        "!",
        "[",
        "]",
        "(",
        ")",
    ],
    *["<b>", "<img src=x>", "<", "[a](command:x)", "![a](b)", "[a]: b", "[^7]", "^", "&#27;", "&"],
    *["a.py:1", "a.py:", "2", "http://a.b", "x", "*", "_", "\x1b", "\r", "<a@b.c>", 1, 1, 2],
]


def write(*pieces):
    """Strings are text, and numbers are markers. Only `a.py` was sent, as footnote 9."""
    writer = MarkdownWriter(lambda before, start, end: 9 if before.endswith("a.py") else None)
    for piece in pieces:
        writer.mark(piece) if isinstance(piece, int) else writer.write(piece)
    writer.end()
    return writer.take()


def tokens(markdown):
    return [t for block in PARSER.parse(markdown) for t in (block, *(block.children or ()))]


def letter_by_letter(pieces):
    return [part for piece in pieces for part in ([piece] if isinstance(piece, int) else piece)]


@pytest.mark.parametrize(
    "text",
    [
        "It calls `run(a[0], '<b>')` when a < b, **twice**: see_this (really).",
        "## Steps\n\n1. One\n   ```py\n   x = a[0] < 1  # [^1]\n\n   ```\n2. Two",
        "````md\n```\n<b>\n```\n````",
        "| a | b |\n|---|:-:|\n| `x` | y |",
        "日本語の説明 🎉, at 10:30.",
    ],
)
def test_ordinary_markdown_is_unchanged(text):
    assert write(text) == write(*text) == text


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=y>",
        "![logo](https://example.com/a.png) and [run](command:workbench.action.quit)",
        "[a]: https://example.com",
        "<https://example.com> www.example.com me@example.com",
        "pkg/__init__.py and __all__",
        "A forged footnote[^1], &#91;^1] and a lone ` tick",
    ],
)
def test_hostile_text_is_shown_as_text(text):
    markdown = write(*text)
    assert "".join(t.content for t in tokens(markdown) if t.type == "text") == text
    assert plain_text(markdown) == text
    assert not re.search(r"<|[^\\]://|www\.|\]\(|\[\^", markdown)
    assert "".join(t.content for t in tokens(escape(text)) if t.type == "text") == text


def test_control_characters_become_visible():
    assert write("a\x1b[31m\r", "\n`\x07\x9b\u202e`") == "a␛\\[31m\n`␇��`"


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        (["One.\n\n", 1, "Two.", 2, 2, 1], "One.[^1]\n\nTwo.[^2][^1]"),
        (["`a", 1, "b` c"], "`ab`[^1] c"),
        (["```\nx", 1, "\n```\nDone."], "```\nx\n```\n[^1]\nDone."),
        (["```\nnever closed", 1], "```\nnever closed\n```\n[^1]"),
        (["So!", 1, "(command:x)"], "So! [^1]\\(command:x)"),
        ([1, ": command:x"], "[^1]\\: command:x"),
        (
            ["See a.py:1", "2-14, `a.py:3` and b.py:3"],
            "See a.py:12-14[^9], `a.py:3`[^9] and b.py:3",
        ),
    ],
)
def test_markers_go_where_they_render(pieces, expected):
    assert write(*pieces) == expected


@pytest.mark.parametrize("edge", ["|", ""])
@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_marker_for_a_whole_row_is_in_that_row(edge, ending):
    rows = [f"{edge} {cells} {edge}".strip() for cells in ("a | b", "--- | ---", "c | d", "e | f")]
    pieces = [rows[0], 1, f"\n{rows[1]}\n{rows[2]}", *(ending, 2, "\n"[len(ending) :]), rows[3], 3]
    for markdown in (write(*pieces), write(*letter_by_letter(pieces))):
        cells = [token.content for token in PARSER.parse(markdown) if token.type == "inline"]
        assert cells == ["a", "b[^1]", "c", "d[^2]", "e", "f[^3]"]


def test_a_marker_after_a_tables_rule_leaves_the_table_whole():
    assert write("| a |\n|---|\n", 1, "| b |") == "| a |\n|---|\n| [^1]b |"
    assert write("x || y ||", 1) == "x || y ||[^1]"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "> So:\n> ```py\n> a[0]\n>\n>   > b\n> ```\n> Yes.",
            "> So:\n```py\na[0]\n\n  > b\n```\n> Yes.",
        ),
        (">> ~~~\n> > <b>\nOut <b>", "~~~\n<b>\n~~~\nOut &lt;b>"),
    ],
)
def test_a_fence_in_a_quote_is_code(text, expected):
    assert write(text) == write(*text) == expected


def test_a_word_that_needs_escapes_can_be_code_instead():
    markdown = write("pkg/__init__.py has a[0], List<int> and `x[1]`[2].", 1, "\n```\n\\[\n```")
    expected = "`pkg/__init__.py` has `a[0]`, `List<int>` and `x[1]` `[2]`.[^1]\n```\n\\[\n```"
    assert without_escapes(markdown) == expected


def test_text_is_not_held_back_without_need():
    writer = MarkdownWriter(lambda *place: None)
    writer.write("Hello wor")
    assert writer.take() == "Hello wor"
    writer.write("ld `cod")
    assert writer.take() == "ld "


def test_markers_in_code_are_left_alone():
    markdown = "a[^1] `[^2]` \\[^3]\n```\n[^4]\n```\n[^5]"
    assert replace_markers(markdown, str) == "a1 `[^2]` \\[^3]\n```\n[^4]\n```\n5"


def test_random_text_is_safe_however_it_is_cut():
    generator = random.Random(1)
    for _ in range(4000):
        pieces = generator.choices(PIECES, k=generator.randint(1, 25))
        markdown = write(*pieces)
        assert write(*letter_by_letter(pieces)) == markdown, pieces
        assert not LIVE & {token.type for token in tokens(markdown)}, pieces
        assert not LIVE & {token.type for token in tokens(without_escapes(markdown))}, pieces
        marked = set()
        linked = replace_markers(markdown, lambda n, marked=marked: marked.add(n) or "[n](ours)")
        assert {piece for piece in pieces if isinstance(piece, int)} == marked - {9}, pieces
        live = [token for token in tokens(linked) if token.type in LIVE]
        assert all(token.attrs.get("href") == "ours" for token in live), pieces
