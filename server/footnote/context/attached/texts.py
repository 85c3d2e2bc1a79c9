"""From an attachment to the passages that are sent of it."""

from collections.abc import Container, Iterator, Sequence
from urllib.parse import quote

from footnote.base.printable import line_range, one_line, without_escapes
from footnote.base.text import digest, normalise, some
from footnote.context.attached.cutting import Cutter, runs
from footnote.context.attached.patches import FileDiff, Hunk
from footnote.context.attached.screen import Screen, Screened
from footnote.context.provider import Excerpt
from footnote.context.question import LONGEST_QUERY, Attached
from footnote.evidence.budget import fair_shares
from footnote.evidence.document import Document, Passage
from footnote.evidence.gate import mask
from footnote.evidence.origin import Attachment

# Of the budget. The rest is for the code that they speak of.
SHARE, DIFF_SHARE = 0.6, 0.7
MOST_HUNKS = 100


def clean(text: str) -> str:
    """A client may send half of a surrogate pair, and a terminal its colours."""
    text = text.removeprefix("\ufeff").encode(errors="replace").decode()
    return normalise(without_escapes(text))


def excerpts(
    attachments: Sequence[Attached], screen: Screen, question: str, total: int, taken: int
) -> list[Excerpt]:
    """Within their share of a budget of `total`, of which `taken` is spoken for."""
    texts: dict[str, Screened] = {}
    for attached in attachments:
        if attached.file:
            screen.check_source(attached.file)
        name = base = one_line(mask(clean(attached.name)[:1000]), 100) or "attachment"
        while name in texts:
            name = f"{base} ({len(texts) + 1})" if name == base else f"{name}'"
        if (text := clean(attached.text)).strip():
            texts[name] = screen.screened(text, base)
            texts[name].read_from = screen.held(attached.file)
    share = DIFF_SHARE if any(text.diffs for text in texts.values()) else SHARE
    sizes = [sum(map(len, text.lines)) + len(text.lines) for text in texts.values()]
    rooms = fair_shares(sizes, max(int(share * total) - taken, total // 4))
    return [
        _excerpt(name, text, size <= room, Cutter(text.lines, max(1, room), question), screen)
        for (name, text), size, room in zip(texts.items(), sizes, rooms, strict=True)
    ]


def gist_of(query: str) -> str:
    """Of a query that is too long to search for whole."""
    return Cutter(mask(clean(query)).split("\n"), LONGEST_QUERY).gist()


def _excerpt(name: str, text: Screened, fits: bool, cutter: Cutter, screen: Screen) -> Excerpt:
    lines, diffs = text.lines, [diff for diff, _ in text.diffs]
    is_diff = 2 * sum(diff.stop - diff.start for diff in diffs) > sum(map(bool, lines))
    kept = dict(enumerate(lines)) if fits else cutter.of_diff(diffs) if is_diff else cutter.of_log()
    sent = [(diff, uri) for diff, uri in text.diffs if diff.start in kept]
    origin = _origin(text, kept)
    joined, whole = "\n".join(lines), None
    version = digest(joined).hex()[:12]
    uri, spans = f"footnote-attachment:{version}/{quote(name, safe='')}", runs(kept)
    passages = [
        Passage(uri, name, run.start + 1, run.stop, "\n".join(kept[n] for n in run), origin=origin)
        for run in spans
    ]
    notices = text.notices(name)
    if not fits:
        notices.append(_what_was_cut(name, lines, kept, spans, diffs if is_diff else []))
        every = _origin(text, range(len(lines)))
        whole = Document(uri, name, joined, known_clean=True, origin=every)
    in_diffs = {number for diff, _ in sent for number in range(diff.start, diff.stop)}
    prose = "\n".join(kept[number] for number in sorted(kept.keys() - in_diffs))
    excerpt = Excerpt(
        name, passages, notices, "" if is_diff else cutter.gist(), prose, is_diff, whole
    )
    for diff, file in sent:
        if now := screen.document(file):
            hunks = [hunk for hunk in diff.hunks if hunk.at in kept][:MOST_HUNKS]
            excerpt.touched.append((now, [at for h in hunks for at in _touched(h, lines, now)]))
    return excerpt


def _origin(text: Screened, sent: Container[int]) -> Attachment:
    """It holds the files that these lines are from."""
    places = *((diff.start, uri) for diff, uri in text.diffs), *text.quotes.items()
    files = *text.read_from, *(uri for at, uri in places if at in sent)
    return Attachment(tuple(dict.fromkeys(files)))


def _what_was_cut(
    name: str, lines: list[str], kept: dict[int, str], spans: list[range], diffs: list[FileDiff]
) -> str:
    if diffs:
        cut = (d.paths[-1].removeprefix("b/") for d in diffs if d.stop - 1 not in kept)
        what = f"It leaves out some or all of the changes to {some(list(dict.fromkeys(cut)), 20)}."
        what = "" if what.endswith(" .") else what
    else:
        what = "Its errors and its end were kept first, and the other lines are left out."
        what = what if len(kept) < len(lines) else ""
    if any(len(line) != len(lines[number]) for number, line in kept.items()):
        what += " Long lines are cut at […]."
    ranges = some([line_range(run.start + 1, run.stop) for run in spans], 8)
    return (
        f"The attachment {name} is too long to send whole, so it was cut to {len(kept):,} of its "
        f"{len(lines):,} lines ({ranges or 'none'}). {what.strip()} "
        "The setting contextCharacters gives the limit."
    )


def _touched(hunk: Hunk, lines: list[str], now: Document) -> Iterator[tuple[int, int]]:
    """The diff may be older than the file, or not applied to it, so its text says where it lies."""
    for other, start in (("-", hunk.new_start), ("+", hunk.old_start)):
        side = [lines[row.at][row.column :] for row in hunk.rows if row.sign != other]
        if (line := _start(side, start, now.lines)) is not None:
            for row in hunk.rows:
                if row.sign != " ":
                    yield (line, line - 1) if row.sign == other else (line, line)
                line += row.sign != other
            return


def _start(side: list[str], expected: int, lines: list[str]) -> int | None:
    """Where the longest of these lines that the file holds says that they start."""
    if lines[expected - 1 : expected - 1 + len(side)] == side:
        return expected + (not side)
    for offset in sorted(range(len(side)), key=lambda n: -len(side[n].strip()))[:4]:
        if len(side[offset].strip()) > 3 and side[offset] in lines:
            starts = (n - offset for n, line in enumerate(lines, 1) if line == side[offset])
            return min(starts, key=lambda start: abs(start - expected))
    return None
