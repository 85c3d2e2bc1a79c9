from hypothesis import given
from hypothesis import strategies as st

from footnote.git.hunks import edits, unified

LINES = st.lists(st.sampled_from(["", "}", "a", "b", "c", "d", "e", "f", "g"]), max_size=40)


@given(LINES, LINES)
def test_the_edits_turn_one_text_into_the_other(old, new):
    patched = list(old)
    for edit in reversed(edits(old, new)):
        patched[edit.old.start : edit.old.stop] = new[edit.new.start : edit.new.stop]
    assert patched == new


@given(LINES, LINES)
def test_each_hunk_quotes_the_lines_that_its_header_names(old, new):
    text = "".join(f"\n{line}" for line in unified(old, new))
    assert bool(text) == (old != new)
    for hunk in text.split("\n@@ ")[1:]:
        header, *lines = hunk.split("\n")
        for span, side, sign in zip(header.split(), (old, new), "-+", strict=False):
            start, count = map(int, span[1:].split(","))
            quoted = [line[1:] for line in lines if line[0] in (" ", sign)]
            assert (len(quoted), quoted) == (count, side[start - 1 :][:count])


def test_one_edit_among_many_repeated_lines_stays_small():
    old = [line for n in range(20_000) for line in (f"def f{n}():", "    pass", "")]
    new = ["first", *old[:30_000], "added", *old[30_000:], "last"]
    assert [(len(edit.old), len(edit.new)) for edit in edits(old, new)] == [(0, 1)] * 3
