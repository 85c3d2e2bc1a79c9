import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types

from footnote.lsp.buffers import Buffer
from support.files import write
from support.lsp import Editor, at, uri

UNITS = {
    "utf-8": lambda text: len(text.encode()),
    "utf-16": lambda text: len(text.encode("utf-16-le")) // 2,
    "utf-32": len,
}
texts = st.lists(st.sampled_from([*"ab é😀한\f\u2028\x85\n\n\r", "\r\n"]), max_size=12).map("".join)


def edit(buffer, start, end, text):
    span = types.Range(start=types.Position(*start), end=types.Position(*end))
    buffer.apply(types.TextDocumentContentChangePartial(range=span, text=text))


@settings(max_examples=300)
@given(texts, st.sampled_from(list(UNITS)), st.data())
def test_a_buffer_follows_any_edits(text, encoding, data):
    def position(offset):
        *above, line = re.split(r"\r\n|\r|\n", text[:offset])
        return len(above), UNITS[encoding](line)

    buffer = Buffer(text, encoding)
    for _ in range(5):
        offsets = [n for n in range(len(text) + 1) if text[max(n - 1, 0) : n + 1] != "\r\n"]
        start, end = sorted(data.draw(st.sampled_from(offsets or [0])) for _ in range(2))
        new = data.draw(texts)
        edit(buffer, position(start), position(end), new)
        text = text[:start] + new + text[end:]
        assert buffer.text == text


def test_positions_past_an_end_mean_that_end():
    buffer = Buffer("a\r\nb", "utf-16")
    edit(buffer, (0, 99), (0, 99), "1")
    edit(buffer, (7, 0), (9, 0), "2")
    edit(buffer, (1, 1), (99, 0), "3")
    assert buffer.text == "a1\r\nb3"


def test_neovim_ends_no_line_at_a_stray_carriage_return():
    buffer = Buffer("a\rb\nc\r\n", "utf-8", returns_end_lines=False)
    edit(buffer, (1, 0), (1, 1), "C")
    assert buffer.text == "a b\nC\r\n"
    assert Buffer("a\rb\r", "utf-8", returns_end_lines=False).line(1) == "b"


@pytest.mark.parametrize("encoding", UNITS)
def test_unsaved_edits_reach_passages_on_the_editors_lines(project, encoding):
    file, head = project / "new.py", 's = "é😀"; '
    capabilities = {"general": {"positionEncodings": ["other", encoding]}}
    with Editor(project, initialize={"capabilities": capabilities}) as editor:
        assert editor.initialized["capabilities"]["positionEncoding"] == encoding
        editor.open(file, f"# a\fb\u2028c\r\n{head}old = 1\r\n")
        column = UNITS[encoding](head)
        editor.change(file, "walrus", (1, column), (1, column + 3))
        passage = editor.command("search", query="walrus")["passages"][0]
        assert passage["text"].split("\n")[2 - passage["startLine"]] == f"{head}walrus = 1"
        editor.close_buffer(file)
        passages = editor.command("search", query="walrus")["passages"]
        assert "new.py" not in [passage["path"] for passage in passages]


def test_a_uri_in_any_spelling_is_the_same_file(editor, project):
    file = project / "a b é%41#.py"
    write(project, {file.name: "def saved(): pass\n"})
    lower = re.sub("%[0-9A-F]{2}", lambda escape: escape[0].lower(), uri(file))
    editor.open(lower, "def saved(): pass\n")
    editor.change(uri(file).replace("%C3%A9", "é").replace("file://", "file:"), "def edited(): 1\n")
    answer = editor.command("ask", question="x", **at(lower.replace("//", "//localhost"), 1))
    assert (answer["passages"][0]["uri"], answer["passages"][0]["text"]) == (
        uri(file),
        "def edited(): 1",
    )
    assert editor.hover(lower, 1)


def test_stray_bytes_and_half_an_emoji_lose_nothing(editor, project):
    file = project / "odd.py"
    document = {"uri": uri(file), "languageId": "", "version": 0, "text": "BYTE \ud83d old\n"}
    opened = {"jsonrpc": "2.0", "method": "textDocument/didOpen"}
    body = json.dumps(opened | {"params": {"textDocument": document}}).encode()
    editor.send_bytes(body.replace(b"BYTE", b"\xff"))
    editor.change(file, "new", (0, 4), (0, 7))
    found = editor.command("context", question="x \ud83d", uri=uri(file))
    assert found["passages"][0]["text"] == "? ? new"
