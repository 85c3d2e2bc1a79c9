import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnote.index.words import load_lexicon, split_identifier, use_term, word_term


@pytest.mark.parametrize(
    ("identifier", "words"),
    [
        ("parseHTTPHeader", ["parse", "http", "header"]),
        ("__read_file__", ["read", "file"]),
        ("fetchURLs", ["fetch", "urls"]),
        ("utf8Decode", ["utf", "8", "decode"]),
        ("Größe_ändern", ["grosse", "andern"]),
        ("数据库连接", ["数据", "据库", "库连", "连接"]),
        ("x" * 101, []),
    ],
)
def test_identifiers_are_split_into_words(identifier, words):
    assert split_identifier(identifier) == words


@pytest.mark.parametrize(
    "forms",
    ["parser parses parsing", "formatter formats", "соединение соединения"],
)
def test_forms_of_a_word_share_a_term(forms):
    assert len({word_term(word) for word in forms.split()}) == 1


@given(st.from_regex(r"[A-Za-z_][A-Za-z0-9_]{0,30}", fullmatch=True), st.text(max_size=20))
def test_every_use_of_a_name_leaves_its_term(name, before):
    terms = load_lexicon(None).scan(f"{before} {name}(1)").terms
    assert use_term(name) in {0, *terms.tolist()}


def test_a_name_beside_other_scripts_leaves_its_term():
    assert use_term("read_file") in load_lexicon(None).scan("# 调用read_file来读取").terms


@given(st.lists(st.text(st.characters(exclude_characters="\n"), max_size=12), max_size=8))
def test_terms_keep_their_lines(lines):
    scanned = load_lexicon(None).scan("\n".join([*lines, "needle"]))
    assert (scanned.terms[-1], scanned.term_rows[-1]) == (word_term("needle"), len(lines))
