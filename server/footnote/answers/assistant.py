"""From a question and its passages to a stored answer."""

import asyncio
import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from footnote.answers.claude import Claude, find_credentials
from footnote.answers.dialogue import Dialogue, Refused, setup_digest
from footnote.answers.draft import Draft, OnEvent
from footnote.answers.failures import SET_KEY
from footnote.answers.followup import Replay, Turn, is_standing, passages_to_send, plan_replay
from footnote.answers.history import AnchorPin, Entry, History
from footnote.answers.model import Anchor, Answer, AnswerStatus
from footnote.answers.prompt import PromptContextGenerator
from footnote.answers.relocation import Current, Files, Hashes, make_pin
from footnote.answers.tools import RunTool
from footnote.base.errors import FootnoteError
from footnote.base.markdown import escape
from footnote.base.printable import one_line, printable
from footnote.base.settings import Settings
from footnote.base.storage import StorageError
from footnote.base.text import normalise
from footnote.evidence.document import Document, Selection
from footnote.evidence.gate import mask

if TYPE_CHECKING:
    from footnote.context.provider import Context
    from footnote.context.question import Question
    from footnote.evidence.found import Found
    from footnote.syntax.outline import Outline

# A cache breakpoint cannot be taken out of an append-only history, and a request may hold four.
# One follows the orientation, and one the end of the conversation.
CACHED_QUESTIONS = 2
NOT_ASKED = f"Claude was not asked, because no credentials were found. {SET_KEY}"


class Assistant:
    def __init__(self, settings: Settings, history: History) -> None:
        self._settings, self._history = settings, history
        self._clients: dict[tuple[str | None, str | None], Claude] = {}
        # Conversations that clients have been told of, but that have no stored answer yet.
        self._unanswered: set[str] = set()

    def configure(self, settings: Settings) -> None:
        self._settings = settings

    def credentials(self) -> str | None:
        """Which kind of credentials were found, such as "API key"."""
        return find_credentials(self._settings)

    def preload(self) -> None:
        """Start loading the SDK in the background, unless there are no credentials to use."""
        self._claude()

    async def ask(
        self,
        asked: "Question",
        *,
        run_tool: RunTool,
        found: "Context",
        roots: Sequence[Path],
        current: Current,
        outline: "Callable[[Document], Outline]",
        warnings: Sequence[str] = (),
        id: str | None = None,
        on_event: OnEvent | None = None,
    ) -> Answer:
        """Raises `FootnoteError` if Claude fails before writing anything.

        A later failure gives a partial answer. A cancelled one is stored before this raises.
        """
        question = mask(printable(normalise(asked.text))).strip()
        conversation, selection = asked.conversation, found.selection
        settings, claude = self._settings, self._claude()
        replay = Replay()
        if conversation:
            replay = await asyncio.to_thread(self._replay, conversation, settings, current)
        else:
            self._unanswered.add(conversation := _new_id())
        generator = PromptContextGenerator(replay.messages, replay.sources)
        draft = Draft(id or _new_id(), conversation, generator.metadata, on_event)
        draft.notices += [*warnings, *found.notices]

        async def finish(status: AnswerStatus, error: str | None = None) -> Answer:
            answer = _answer(draft, question, status, error, settings.model if claude else None)
            # A refused turn would get its follow-ups refused too.
            turn = _turn(generator, replay, settings) if claude and status != "refused" else None

            def store() -> Answer:
                anchor = _anchor(selection, outline(selection.document)) if selection else None
                hashes = draft.builder.line_hashes
                return self._store(answer, hashes, turn, anchor, roots, Files(current))

            return await asyncio.shield(asyncio.to_thread(store))

        if not claude:
            _list_passages(draft, found)
            return await finish("complete")

        draft.notices += replay.notices
        draft.add_passages(passages_to_send(found.passages, replay, settings.context_characters))
        opening = found.orientation.passages if found.orientation else ()
        new = tuple(p for p in draft.passages if not (p in opening or is_standing(p, replay)))
        evidence = replace(found, passages=new, notes=(*found.notes, *replay.notes))
        cache = len(replay.turns) < CACHED_QUESTIONS
        generator.add_question(question, evidence, found.orientation, cache=cache)
        try:
            await Dialogue(claude, settings, generator, run_tool, draft).run()
        except asyncio.CancelledError:
            await finish("cancelled")
            raise
        except Refused as refusal:
            return await finish("refused", str(refusal))
        except FootnoteError as failure:
            if not draft.markdown:
                raise
            return await finish("partial", str(failure))
        return await finish("complete")

    def follow_up_context(self, found: "Context", conversation: str, current: Current) -> "Context":
        """What `ask` would send in this conversation: also the earlier code that has changed."""
        replay = self._replay(conversation, self._settings, current)
        passages = passages_to_send(found.passages, replay, self._settings.context_characters)
        return replace(found, passages=tuple(passages), notices=(*found.notices, *replay.notices))

    async def aclose(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].aclose()

    def _claude(self) -> Claude | None:
        if not self.credentials():
            return None
        # An answer may still be streaming through the client of an earlier key, so that one stays.
        key = (self._settings.anthropic_api_key, self._settings.anthropic_base_url)
        if key not in self._clients or self._clients[key].failed:
            self._clients[key] = Claude(*key)
        return self._clients[key]

    def _replay(self, conversation: str, settings: Settings, current: Current) -> Replay:
        # In this order, because its first answer may be stored at any moment.
        is_unanswered = conversation in self._unanswered
        turns = self._history.turns(conversation)
        if turns is None and not is_unanswered:
            raise FootnoteError("That conversation is not stored. Ask a new question instead.")
        return plan_replay(turns or [], setup_digest(settings), Files(current))

    def _store(
        self,
        answer: Answer,
        line_hashes: Sequence[Hashes],
        turn: Turn | None,
        pinned: tuple[Anchor, AnchorPin] | None,
        roots: Sequence[Path],
        files: Files,
    ) -> Answer:
        pins = list(map(files.pin, answer.references, line_hashes))
        if turn:
            sources = [
                msgspec.structs.replace(s, pin=files.pin(s.passage, s.passage.line_hashes()))
                for s in turn.sources
            ]
            turn = msgspec.structs.replace(turn, sources=sources)
        anchor, anchor_pin = pinned or (None, None)
        entry = Entry(replace(answer, anchor=anchor), pins, anchor_pin)
        # The code may have been edited while Claude wrote.
        answer = entry.relocated(files)
        try:
            self._history.save(entry, turn, roots)
        except StorageError as error:
            answer = replace(
                answer, notices=(*answer.notices, f"This answer is not saved. {error}")
            )
        self._unanswered.discard(answer.conversation)
        return answer


def _new_id() -> str:
    return uuid.uuid4().hex[:16]


def _list_passages(draft: Draft, found: "Found") -> None:
    """The answer when Claude cannot be asked."""
    draft.add_passages(found.passages)
    lines = [NOT_ASKED, "", "These passages look most relevant:", ""]
    for passage in found.passages:
        number = draft.builder.add(passage, passage.start_line, passage.end_line).number
        name = f"{passage.symbol} in {passage.name}" if passage.symbol else passage.name
        lines.append(f"- {escape(one_line(name))} [^{number}]")
    draft.add_markdown("\n".join(lines) if found.passages else f"{NOT_ASKED}\n\nNo code matched.")


def _answer(
    draft: Draft, question: str, status: AnswerStatus, error: str | None, model: str | None
) -> Answer:
    return Answer(
        id=draft.id,
        conversation=draft.conversation,
        question=question,
        status=status,
        markdown=draft.markdown,
        references=tuple(draft.builder.references),
        passages=tuple(draft.passages),
        steps=tuple(draft.steps),
        notices=tuple(draft.notices),
        error=error,
        model=model,
        usage=draft.usage,
        created_at=datetime.now(UTC).isoformat(timespec="microseconds"),
    )


def _turn(generator: PromptContextGenerator, replay: Replay, settings: Settings) -> Turn:
    return Turn(
        key=_new_id(),
        parent=replay.turns[-1].key if replay.turns else None,
        setup=setup_digest(settings),
        messages=generator.prompt[len(replay.messages) :],
        sources=generator.metadata[len(replay.sources) :],
        outdated=replay.outdated,
    )


def _anchor(selection: Selection, outline: "Outline") -> tuple[Anchor, AnchorPin]:
    document, start, end = selection.document, selection.start_line, selection.end_line
    # Nobody points at a blank line to see the answer again.
    start = next((n for n in range(start, end + 1) if document.lines[n - 1].strip()), start)
    names = (d.line for d in outline.definitions if d.start <= start <= d.line <= end)
    name_line = next(names, start)
    hashes = document.line_hashes()
    pin = make_pin(start, hashes[start - 1 : end], hashes)
    anchor = Anchor(document.uri, document.path, start, end, origin=document.origin)
    return anchor, AnchorPin(pin, name_line - start)
