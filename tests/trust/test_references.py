"""A reference's text is what the editor shows at its lines, through a real server."""

import itertools
import os
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from footnote.base.text import normalise, split_lines
from footnote.languages import language_of
from footnote.syntax.parse import outline
from support.claude import Reply, Text
from support.lsp import CAPABILITIES, Editor, at, uri

UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
LINE_END = re.compile(r"\r\n|\r|\n")

WORDS = ["def f():", "    return 1", "class C {", "}", "# Title", "é", "😀", "한글", "e\u0301", " "]
WORDS += ["\t", "\f", "\v", "\u2028", "\x85", "\x1c", '"""', "```", "x" * 200]
ENDS = st.sampled_from(["\n", "\n", "\r\n", "\r"])
LINES = st.lists(st.sampled_from(WORDS), max_size=3).map("".join)
TEXTS = st.builds(
    lambda lines, last: "".join(itertools.chain(*lines)) + last,
    st.lists(st.tuples(LINES, ENDS), max_size=40),
    LINES,
)
EDITS = st.lists(
    st.tuples(st.integers(0, 3000), st.integers(0, 12), st.lists(LINES | ENDS, max_size=4)),
    max_size=4,
)
FILES = st.sampled_from(["a.py", "a.ts", "a.md", "a.txt"])
EXAMPLES = int(os.environ.get("REFERENCE_EXAMPLES", "25"))


@given(TEXTS, FILES)
def test_chunks_cover_their_file(text, name):
    lines = split_lines(normalise(text))
    chunks = outline(normalise(text), language_of(name)).chunks
    covered = [number for chunk in chunks for number in range(chunk.start, chunk.end + 1)]
    assert covered == sorted(set(covered))
    assert set(covered) <= set(range(1, len(lines) + 1))
    assert set(covered) >= {number for number, line in enumerate(lines, 1) if line.strip()}


def shown(text, place):
    return "\n".join(LINE_END.split(text)[place["startLine"] - 1 : place["endLine"]])


def edit(editor, file, text, edits, encoding):
    """Make the edits as an editor would, and return the text that it then shows."""
    codec, unit = UNITS[encoding]

    def position(offset):
        lines = LINE_END.split(text[:offset])
        return len(lines) - 1, len(lines[-1].encode(codec)) // unit

    def whole(offset):
        """No position lies between a carriage return and its line feed."""
        return offset + (offset > 0 and text[offset - 1 : offset + 1] == "\r\n")

    for place, length, pieces in edits:
        start = whole(place % (len(text) + 1))
        end = whole(min(start + length, len(text)))
        editor.change(file, "".join(pieces), position(start), position(end))
        text = text[:start] + "".join(pieces) + text[end:]
    return text


def cite_everything(request):
    return Reply(
        *(
            Text("So. ", cite=cite_block(index, result, block))
            for index, result in enumerate(request.results)
            for block in range(len(result["content"]))
        ),
        "Done.",
    )


def cite_block(index, result, block):
    return {
        "type": "search_result_location",
        "source": result["source"],
        "title": result["title"],
        "cited_text": result["content"][block]["text"],
        "search_result_index": index,
        "start_block_index": block,
        "end_block_index": block + 1,
    }


@pytest.mark.parametrize("encoding", UNITS)
def test_references_are_true_and_stay_true(root, claude, encoding):
    claude.default = cite_everything
    capabilities = CAPABILITIES | {"general": {"positionEncodings": [encoding]}}

    @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))
    @given(TEXTS, FILES, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", None]), EDITS, EDITS)
    def check(text, name, saved_as, early_edits, late_edits):
        file, text = root / name, text + "\nbeacon"
        if saved_as:
            file.write_bytes(text.encode(saved_as))
        else:
            editor.open(file, text)
            text = edit(editor, file, text, early_edits, encoding)
        try:
            last = max(n for n, line in enumerate(LINE_END.split(text + "."), 1) if line.strip())
            found = editor.command("search", query="beacon f C", limit=100)["passages"]
            answer = editor.command("ask", question="beacon?", **at(file, 1, last - 1 or 1))
            assert answer["references"] or not text.strip()
            for place in (*found, *answer["passages"], *answer["references"]):
                assert (place["uri"], place["text"]) == (uri(file), shown(text, place))
            assert {reference["state"] for reference in answer["references"]} <= {"current"}

            if saved_as:
                editor.open(file, text)
            edited = edit(editor, file, text, late_edits, encoding)
            (later,) = editor.command("history", conversation=answer["conversation"])["answers"]
            for before, after in zip(answer["references"], later["references"], strict=True):
                if after["state"] == "changed":
                    assert shown(edited, before) != before["text"]
                else:
                    assert shown(edited, after) == before["text"]
                    is_in_place = after["startLine"] == before["startLine"]
                    assert is_in_place == (after["state"] == "current")
        finally:
            editor.close_buffer(file)
            file.unlink(missing_ok=True)

    with Editor(root, initialize={"capabilities": capabilities}) as editor:
        assert editor.initialized["capabilities"]["positionEncoding"] == encoding
        check()
