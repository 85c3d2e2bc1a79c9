"""Pinned lines follow their code. Here a line is a letter, and stands for its own hash."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnote.answers.relocation import locate, make_pin


def hashes(letters):
    return tuple(map(ord, letters))


def check(marked, after):
    """The lines in brackets are pinned, and then looked for in `after`."""
    start, end = marked.index("["), marked.index("]") - 1
    before = hashes(marked.replace("[", "").replace("]", ""))
    spot = locate(make_pin(start + 1, before[start:end], before), hashes(after))
    first, last = spot.start - 1, spot.end
    return f"{after[:first]}[{after[first:last]}]{after[last:]} {spot.state}"


@pytest.mark.parametrize(
    ("marked", "after", "expected"),
    [
        ("a[bc]d", "abcX", "a[bc]X current"),
        ("a[bc]d", "XYabcd", "XYa[bc]d moved"),
        ("a[bc]def", "adefbc", "adef[bc] moved"),
        ("a[bcd]e", "XabYYde", "Xa[bYYd]e changed"),
        ("a[b]c", "XXaYYc", "XXa[YY]c changed"),
        ("abc[de]", "a", "[a] changed"),
        ("a[b]", "", "[] changed"),
        # Of two copies, it is the one with the same neighbours, even if the other took its place.
        ("a[r]bcrd", "crdarb", "crda[r]b moved"),
        ("arbc[r]d", "XXXarbcrd", "XXXarbc[r]d moved"),
        # The other copy does not pass for code that was edited.
        ("a[r]bcrd", "aXbcrd", "a[X]bcrd changed"),
    ],
)
def test_examples(marked, after, expected):
    assert check(marked, after) == expected


@st.composite
def edited(draw, alphabet, unique):
    """A file, a range of it, and the file after edits, as pairs of a line's identity and hash."""
    before = list(enumerate(draw(st.lists(alphabet, min_size=1, max_size=40, unique=unique))))
    start = draw(st.integers(0, len(before) - 1))
    end = draw(st.integers(start + 1, min(start + 8, len(before))))
    after = list(before)
    for _ in range(draw(st.integers(0, 5))):
        at = draw(st.integers(0, len(after)))
        cut = after[at : at + draw(st.integers(0, 4))]
        after[at : at + len(cut)] = [(None, -line) for line in draw(st.lists(alphabet, max_size=3))]
        if draw(st.booleans()):
            to = draw(st.integers(0, len(after)))
            after[to:to] = cut
    file = tuple(line for _, line in before)
    spot = locate(make_pin(start + 1, file[start:end], file), tuple(line for _, line in after))
    return before[start:end], after, spot


@settings(max_examples=300)
@given(edited(st.integers(0, 3), unique=False))
def test_a_reference_is_on_the_same_code_or_marked_changed(case):
    cited, after, spot = case
    there = after[spot.start - 1 : spot.end]
    if spot.state != "changed":
        assert [line for _, line in there] == [line for _, line in cited]
        assert (spot.state == "current") == (spot.start == cited[0][0] + 1)
    assert not after or 1 <= spot.start <= spot.end <= len(after)


@settings(max_examples=300)
@given(edited(st.integers(1, 1000), unique=True))
def test_code_that_survives_is_always_found(case):
    cited, after, spot = case
    survives = any(after[at : at + len(cited)] == cited for at in range(len(after)))
    assert (spot.state != "changed") == survives
    assert not survives or after[spot.start - 1 : spot.end] == cited
