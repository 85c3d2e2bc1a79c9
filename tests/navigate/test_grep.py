import asyncio
import os
import random
import time
from contextlib import contextmanager

import pytest
import regex

from footnote.base.errors import FootnoteError
from footnote.index import trigrams
from footnote.index.snapshot import Snapshot
from footnote.navigate import listing
from footnote.navigate.grep import _SPANS_LINES, _matching_lines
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


@pytest.mark.parametrize(
    ("pattern", "lines"),
    [(r"^\s*def", 2), (r"a\s+b", 1), (r"a\nb", 1), (r"(?s)a.b", 2), (r"[^x]+", 5), ("^$", 2)],
)
def test_a_match_lies_within_a_line_unless_the_pattern_says_otherwise(root, pattern, lines):
    with grepping(root, {"a.txt": "\ndef\n\n  def\na\nb\na b\n"}) as grep:
        assert f"In all, {lines} matching" in grep(pattern).notes[0]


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


TEXTS = {
    "a.txt": "connection reset by peer\nFIXME: a Race\n\n  reset\nby a race\nconnection reset by\n",
    "b.txt": "connection refused by\r\nfoo_bar(foo-bar) {x}\r\n",
    "c.txt": "\u212aelvin \u017ftra\u00dfe \u0130sk \u0131sk STRASSE\n",
    "d.txt": "ОШИБКА ошибка ΣΟΦΟΣ σοφος \u0264aa \ua7cbbb 连接被重置\n",
    "e.txt": "aaab abab abbb a]b a[b a^b a\\b\tend",
    "f.txt": "caf\u00e9 au lait, d\u00e9j\u00e0 pr\u00eat\n".encode("latin-1"),
    "g.py": 'TOKEN = "ghp_' + "a1B2c3D4e5" * 3 + 'f6G7h8"\n',
    "h.txt": "   \n\n",
    "i.txt": "ab",
    "j.txt": "abab abbb aaab\nfoo_bar foo-bar\nab ab ab ab ab\n\n\nfoo_bar again and\nab",
}
# `X` stands for the piece of text that each is wrapped around.
WRAPPERS = r"""
    X X X X X X X X (X) (?:X|zzz) (?:zzz|X|) (X)? (?:X)* (?:X)+ (?:X){1,2} (?:X){0,1} (?:X){,2}?
    X? X+ X*+ X{2} X{01} X{00}X zzz|X X|zzz (?:zzz)?X (?:zzz){0}X z*X (?i:X) (?i)X (?-i:X) (?>X)
    (?P<n>X) (?=X) (?!zzz)X (?<!zzz)X (?<=X) \bX ^X X$ [X]+ [^X]* [X] []X] [^]X] [X-z] X.* \w*X
    [[:alpha:]]X [^[:digit:]]X (?:X){e<=1} (?:Xz){d<=1} (?:zX){1i+1d<2} X{ X{,} (?x)X (?x:z*#)X
    (?fi)X (?V1i)X (?r)X (?|X|zzz) X\K \mX (?#zzz)X zzz(?#)?X zzz(?i)?X (X)\1? X(*ACCEPT)zzz
    X(*SKIP) \p{L}*X \x61?X \N{DIGIT\ ONE}?X (z)?(?(1)zzz|X) [\w-]?X [a&&b]?X [\]z]?X (?a)X
    \AX X\Z (?s)X. (?s:.)X X(?=\s+\w) (?<=\w\s)X X(?!\s+\w) X\s*+$ (?>X\s*)$ (?-m:^)X ^\s*X
""".split()  # noqa: SIM905


def random_pattern(chance, texts):
    """Pieces of a text in a row, so that it nearly matches, each in some case and syntax."""
    text, pattern = chance.choice(texts), ""
    start = chance.randrange(len(text))
    for _ in range(chance.randint(1, 4)):
        piece = text[start : (start := start + chance.randint(1, 5))]
        piece = chance.choice([str, str, str, str.upper, str.lower, str.casefold])(piece)
        written = regex.escape(piece).replace("\\\n", chance.choice([r"\n", r"\s+", "[^q]", "\n"]))
        pattern += chance.choice(WRAPPERS).replace("X", written)
    return pattern


def test_trigrams_lose_no_match(root, monkeypatch):
    chance, matched, seen = random.Random(1), 0, []
    monkeypatch.setattr(trigrams, "BLOCK_BYTES", 12)
    monkeypatch.setattr(
        listing.Listing,
        "add",
        lambda _, file, lines: seen.extend(f"{file.path}:{n}" for n in lines),
    )
    write(root, TEXTS)
    time.sleep(0.1)  # Until then, no stamp vouches for a file.
    with open_engine(root) as engine:
        engine.set_buffer((root / "unsaved.txt").as_uri(), "not yet saved")
        retriever = engine.retriever()
        snapshot = retriever.snapshot
        texts = {file.path: snapshot.document(file).text for file in snapshot.files()}
        for _ in range(int(os.environ.get("GREP_EXAMPLES", "3000"))):
            pattern, ignore_case = random_pattern(chance, [*texts.values()]), chance.random() < 0.4
            try:
                plain = regex.compile(pattern, regex.M | (regex.I if ignore_case else 0))
                seen.clear()
                retriever.grep(pattern, (), ignore_case)
            except (regex.error, FootnoteError):
                continue
            spans = bool(_SPANS_LINES.search(pattern))
            expected = {
                f"{path}:{line}"
                for path, text in texts.items()
                for line in _matching_lines(plain, [(1, text)], spans)
            }
            assert set(seen) == expected, (pattern, ignore_case)
            matched += bool(expected)
    assert matched > 1000


def test_every_letter_that_matches_an_ascii_one_is_folded():
    others = "".join(map(chr, [*range(128, 0xD800), *range(0xE000, 0x20000)]))
    assert all(
        trigrams.fold(letter.encode()).isascii() for letter in regex.findall("(?i)[ -~]", others)
    )


@pytest.mark.parametrize(
    "pattern",
    ["connection (reset|refused) by", "(?i)fixme.*race", r"[Rr]eset\s+by|zebra", "(?i)ОшибкА"],
)
def test_files_that_cannot_match_are_not_read(root, pattern, monkeypatch):
    files = {f"{n}.txt": f"a connection was set by {n} in a trace, ошибок нет\n" for n in range(50)}
    read, scan = [], Snapshot.blocks
    monkeypatch.setattr(Snapshot, "blocks", lambda *given: read.append(given) or scan(*given))
    with grepping(root, files | TEXTS) as grep:
        assert grep(pattern).passages
    assert 0 < len(read) < 6
