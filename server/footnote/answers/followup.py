"""What a follow-up replays of the turns before it, and what it must send afresh."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import msgspec

from footnote.answers.prompt import Message, Source, without_results, without_thinking
from footnote.answers.relocation import Files, locate, with_additions
from footnote.base.printable import line_range
from footnote.evidence import gate
from footnote.evidence.document import Passage

LEFT_OUT = "Earlier turns were not sent again, because they hold code that is now excluded."
UNMASKED = "Earlier turns were not sent again, because they hold a credential that is now masked."


class Turn(msgspec.Struct, frozen=True):
    """The messages that one question added to those of its `parent`, ending with Claude's."""

    key: str
    parent: str | None
    # A digest of the model, system prompt and tools: its thinking is valid only with these.
    setup: str
    messages: list[Message]
    sources: list[Source]
    # The numbers of the earlier sources that this turn declared out of date.
    outdated: list[int]
    # Those that it dropped to make room, and whether it dropped the earlier thinking.
    dropped: list[int] = []
    forgot_thinking: bool = False
    # The version of the gate that its text passed.
    gate: int = 0


@dataclass
class Replay:
    turns: list[Turn] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    # By their numbers: earlier passages that are still true, and so need not be sent again.
    standing: dict[int, Passage] = field(default_factory=dict)
    outdated: list[int] = field(default_factory=list)
    # The code of those, as it is now.
    fresh: list[Passage] = field(default_factory=list)
    # For Claude, and for the user.
    notes: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def plan_replay(turns: Sequence[Turn], setup: str, files: Files) -> Replay:
    """`turns` are all those of a conversation, oldest first."""
    replay = Replay()
    is_declared: list[bool] = []
    for turn in _lineage(turns):
        # Every later turn may quote that code, so they all go.
        if why := _why_withheld(turn, files):
            replay.notes.append(why)
            replay.notices.append(why)
            break
        replay.turns.append(turn)
        for number in turn.outdated:
            is_declared[number] = True
        if gone := set(turn.dropped):
            replay.messages = without_results(replay.messages, gone)
            replay.sources = [s for n, s in enumerate(replay.sources) if n not in gone]
            is_declared = [flag for n, flag in enumerate(is_declared) if n not in gone]
        if turn.forgot_thinking:
            replay.messages = without_thinking(replay.messages)
        replay.sources += turn.sources
        is_declared += [False] * len(turn.sources)
        replay.messages += map(_unmarked, turn.messages)
        if turn.setup != setup:
            replay.messages = without_thinking(replay.messages)
    for number, source in enumerate(replay.sources):
        if not is_declared[number]:
            _check(number, source, files, replay)
    return replay


def passages_to_send(found: Sequence[Passage], replay: Replay, context: int) -> list[Passage]:
    """What was found, then changed code that it does not cover, up to 2 × `context` characters."""
    passages, budget = list(found), 2 * context
    for fresh in reversed(replay.fresh):
        if len(fresh.text) <= budget and not any(_covers(other, fresh) for other in passages):
            budget -= len(fresh.text)
            passages.append(fresh)
    return passages


def standing_for(passage: Passage, replay: Replay) -> int | None:
    """The number of an earlier source that holds it as it is."""
    sent = reversed(replay.standing.items())
    return next((n for n, old in sent if _covers(old, passage) and passage.text in old.text), None)


def _why_withheld(turn: Turn, files: Files) -> str | None:
    passages = [source.passage for source in turn.sources]
    if any(map(files.is_excluded, passages)):
        return LEFT_OUT
    is_older = turn.gate != gate.VERSION
    return UNMASKED if is_older and any(_is_masked_now(p, files) for p in passages) else None


def _is_masked_now(passage: Passage, files: Files) -> bool:
    """Its file says best. Lines that the file no longer holds are judged by themselves."""
    document = files.document(passage.uri) if passage.origin.can_change else None
    now = document and document.passage(passage.start_line, passage.end_line)
    is_same = now and now.line_hashes() == passage.line_hashes()
    text = now.text if now and is_same else gate.mask(passage.text, passage.path)
    return text.count(gate.MASK) > passage.text.count(gate.MASK)


def _lineage(turns: Sequence[Turn]) -> list[Turn]:
    """The latest turn and those that it was built on. Two windows can fork a conversation."""
    by_key = {turn.key: turn for turn in turns}
    lineage = list(turns[-1:])
    while lineage and (parent := lineage[-1].parent):
        if parent not in by_key:
            return []
        lineage.append(by_key[parent])
    return lineage[::-1]


def _check(number: int, source: Source, files: Files, replay: Replay) -> None:
    passage, pin, spot = source.passage, source.pin, None
    if pin:
        file = files.hashes(passage.uri)
        spot = with_additions(pin, locate(pin, file), file)
    if not spot or spot.state == "current":
        replay.standing[number] = passage
        return
    replay.outdated.append(number)
    place = f"{passage.name}:{line_range(passage.start_line, passage.end_line)}"
    document = files.document(passage.uri)
    if document and document.lines:
        reason = f"{spot.state} since it was sent"
        fresh = document.passage(spot.start, spot.end, passage.symbol, reason)
        replay.fresh.append(replace(fresh, origin=passage.origin))
        now = f"has {spot.state}: rely on lines {line_range(spot.start, spot.end)} as they are now"
    else:
        now = "is gone"
    replay.notes.append(f"The code sent earlier as {place} {now}. Don't cite the earlier copy.")


def _covers(outer: Passage, inner: Passage) -> bool:
    within = outer.start_line <= inner.start_line and inner.end_line <= outer.end_line
    return within and outer.uri == inner.uri


def _unmarked(message: Message) -> Message:
    """Format 1 stored the cache's breakpoints, which each request now sets for itself."""
    blocks = ({k: v for k, v in b.items() if k != "cache_control"} for b in message["content"])
    return message | {"content": list(blocks)}
