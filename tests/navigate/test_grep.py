import asyncio
import re
from contextlib import contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnote.base.errors import FootnoteError
from footnote.navigate import listing
from footnote.navigate.listing import MOST_CHARACTERS, MOST_MATCHES
from support.engine import open_engine
from support.files import write


@contextmanager
def grepping(root, files):
    with open_engine(write(root, files)) as engine:
        yield engine.retriever().grep


def places(found):
    return [f"{p.path}:{p.start_line}-{p.end_line}" for p in found.passages]


def test_matches_come_with_their_neighbours_and_merge(root):
    lines = ["timed out" if n in (1, 3, 20) else "other" for n in range(1, 21)]
    with grepping(root, {"a.txt": "\n".join(lines), "b/c.txt": "Timed Out\n"}) as grep:
        assert places(grep("^timed out$")) == ["a.txt:1-5", "a.txt:18-20"]
        assert places(grep("timed out", ["b"], ignore_case=True)) == ["b/c.txt:1-1"]
        assert places(grep("absent")) == []
        with pytest.raises(FootnoteError, match="No indexed file is in nowhere"):
            grep("a", ["nowhere"])


def test_a_credential_cannot_be_guessed_or_seen(root):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    files = {"a.py": f'TOKEN = "{token}"\n', ".env": "NAME=hidden\n"}
    with grepping(root, files) as grep:
        assert places(grep(token[:12])) == places(grep("hidden")) == []
        [passage] = grep("TOKEN").passages
    assert token[4:12] not in passage.text


def test_results_are_bounded_and_say_so(root):
    files = {f"f{n}.txt": "needle\n" * 20 for n in range(20)}
    with grepping(root, files | {"wide.txt": "a\n" * 400 + "haystack " * 1000}) as grep:
        found = grep("needle")
        assert sum(len(passage.text) for passage in found.passages) <= MOST_CHARACTERS
        assert f"first {MOST_MATCHES} matches" in found.notices[0]
        assert "more matches in" in found.notices[1]
        assert "too long to show: wide.txt:401" in grep("haystack").notices[0]


@pytest.mark.parametrize("tool", [{"pattern": "needle"}, {"name": "needle"}], ids=str)
def test_all_matches_are_counted_and_files_can_be_listed_alone(root, tool, monkeypatch):
    files = {f"f{n:02}.py": "needle(needle)\n" * 20 for n in range(20)} | {"a.md": "needle\n"}
    with open_engine(write(root, files)) as engine:

        def call(**more):
            name = "grep" if "pattern" in tool else "references"
            return asyncio.run(engine.run_tool(name, tool | more))

        assert call().notes == ("In all, 401 matching lines in 21 files.",)
        listed = call(only_files=True, paths=["*.md", "f1[89].py"])
        assert (listed.passages, listed.notices) == ((), ())
        assert listed.notes[0].split("\n")[1:] == ["f18.py: 20", "f19.py: 20", "a.md: 1"]
        monkeypatch.setattr(listing, "MOST_FILES", 5)
        monkeypatch.setattr(listing, "COUNTING_SECONDS", -1)
        cut = call(only_files=True)
        assert cut.notes[0].startswith("At least 120 matching lines in 6 files.")
        assert "first 5 files" in cut.notices[0]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("(unclosed", "not a valid regular expression"),
        ("(" * 500 + ")" * 500, "not a valid regular expression"),
        ("(a|aa)+$", "takes too long"),
        ("((a{999}){999}){999}", "repeat counts"),
        ("a" * 2000, "1 to 1,000 characters"),
    ],
    ids=["unclosed", "deep", "slow", "huge", "long"],
)
def test_a_bad_or_slow_pattern_is_refused(root, pattern, message):
    files = {"a.txt": "a" * 80 + "!\n"}
    with grepping(root, files) as grep, pytest.raises(FootnoteError, match=message):
        grep(pattern)


def test_narrowing_by_the_word_index_loses_no_match(root):
    lines = [
        "read_file(a)",
        "“read_file”",
        "unread_files x",
        "a.readFile b",
        "x read file y",
        "rea",
    ]
    atoms = [
        "read",
        "_file",
        "File",
        "file",
        "un",
        "s?",
        "d*",
        r"\b",
        r"\(",
        r"\.",
        ".",
        " ",
        r"\s*",
    ]

    @settings(max_examples=400)
    @given(st.lists(st.sampled_from([*atoms, "^", "$", r"\w+"]), min_size=1, max_size=5))
    def holds(parts):
        pattern = "".join(parts)
        expected = {f"{n}.txt" for n, line in enumerate(lines) if re.search(pattern, line)}
        assert {passage.path for passage in grep(pattern).passages} == expected

    with grepping(root, {f"{n}.txt": line for n, line in enumerate(lines)}) as grep:
        holds()
        assert places(grep(r"\bread_file\b")) == ["0.txt:1-1", "1.txt:1-1"]
