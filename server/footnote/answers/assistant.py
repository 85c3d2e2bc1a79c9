"""From a question and its passages to a stored answer."""

import asyncio
import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from footnote.answers.claude import Claude
from footnote.answers.dialogue import Dialogue, Refused
from footnote.answers.draft import Draft, OnEvent
from footnote.answers.exchange import Exchange
from footnote.answers.failures import SET_KEY
from footnote.answers.followup import Replay, Turn, passages_to_send, plan_replay, standing_for
from footnote.answers.history import AnchorPin, Entry, History
from footnote.answers.hosts import find_credentials, other_host
from footnote.answers.model import Anchor, Answer, AnswerStatus, Preview, Usage, total_cost
from footnote.answers.models import choices, price
from footnote.answers.prompt import PromptContextGenerator
from footnote.answers.quirks import Quirk, remembered
from footnote.answers.relocation import Current, Files, Hashes, make_pin
from footnote.answers.request import estimated_tokens, fitted_request, readable, setup_digest
from footnote.answers.tools import RunTool
from footnote.base.errors import FootnoteError
from footnote.base.markdown import escape
from footnote.base.printable import one_line, printable
from footnote.base.settings import Settings
from footnote.base.storage import StorageError
from footnote.base.text import normalise
from footnote.evidence import gate
from footnote.evidence.cells import holding, without_markers
from footnote.evidence.document import Document, Passage, Selection

if TYPE_CHECKING:
    from footnote.context.provider import Context
    from footnote.context.question import Question
    from footnote.evidence.found import Found
    from footnote.syntax.outline import Outline

NOT_ASKED = f"Claude was not asked, because no credentials were found. {SET_KEY}"


class Assistant:
    def __init__(self, settings: Settings, history: History) -> None:
        self._settings, self._history = settings, history
        self._clients: dict[object, Claude] = {}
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
        """Raises `FootnoteError` if Claude fails before writing or looking up anything.

        A later failure gives a partial answer. A cancelled one is stored before this raises.
        """
        settings, selection = self._settings_for(asked), found.selection
        claude = self._claude()
        known, replay = await asyncio.to_thread(self._replay, asked.conversation, settings, current)
        if not (conversation := asked.conversation):
            self._unanswered.add(conversation := _new_id())
        question, generator, passages = _prompt(asked, found, replay, settings)
        draft = Draft(id or _new_id(), conversation, generator.metadata, on_event)
        draft.notices += [*warnings, *found.notices]
        exchange = claude and Exchange(claude, settings, generator, draft, known)

        async def finish(status: AnswerStatus, error: str | None = None) -> Answer:
            model = (draft.other_model or settings.model) if claude else None
            answer, turn = _answer(draft, question, status, error, model), None
            # A refused turn would get its follow-ups refused too.
            if exchange and status != "refused":
                turn = _turn(generator, replay, setup_digest(settings, exchange.quirks))

            def store() -> Answer:
                anchor = _anchor(selection, outline(selection.document)) if selection else None
                earlier = self._history.cost(conversation) if asked.conversation else 0
                own = answer.usage.cost_usd if answer.usage.prompt_tokens else 0
                priced = replace(answer, total_cost_usd=total_cost([earlier, own]))
                hashes = draft.builder.line_hashes
                return self._store(priced, hashes, turn, anchor, roots, Files(current))

            return await asyncio.shield(asyncio.to_thread(store))

        if not exchange:
            _list_passages(draft, found, other_host(settings))
            return await finish("complete")

        draft.notices += replay.notices
        draft.add_passages(passages)
        try:
            await Dialogue(exchange, settings, generator, run_tool, draft).run()
        except asyncio.CancelledError:
            await finish("cancelled")
            raise
        except Refused as refusal:
            return await finish("refused", str(refusal))
        except FootnoteError as failure:
            # Tool rounds that were paid for are kept, and a follow-up goes on from them.
            if not (draft.markdown or draft.steps):
                raise
            return await finish("partial", str(failure))
        return await finish("complete")

    def preview(self, asked: "Question", found: "Context", current: Current) -> Preview:
        """What `ask` would send first. In a follow-up, that includes earlier code that changed."""
        settings = self._settings_for(asked)
        known, replay = self._replay(asked.conversation, settings, current)
        _, generator, passages = _prompt(asked, found, replay, settings)
        request = fitted_request(settings, generator, known)
        usage = Usage(cache_write_tokens=estimated_tokens(request))
        usage = replace(usage, cost_usd=price(settings.model, usage))
        notices = *found.notices, *replay.notices
        return Preview(request, readable(request, generator), tuple(passages), notices, usage)

    def models(self) -> dict[str, object]:
        return {"models": choices(self._settings.model), "default": self._settings.model}

    async def aclose(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].aclose()

    def _claude(self) -> Claude | None:
        if not self.credentials():
            return None
        # An answer may still be streaming through the client of an earlier key, so that one stays.
        key = Claude.key(self._settings)
        if key not in self._clients or self._clients[key].failed:
            self._clients[key] = Claude(self._settings)
        return self._clients[key]

    def _settings_for(self, asked: "Question") -> Settings:
        return replace(self._settings, model=(asked.model or "").strip() or self._settings.model)

    def _replay(
        self, conversation: str | None, settings: Settings, current: Current
    ) -> tuple[set[Quirk], Replay]:
        known = remembered(settings)
        # In this order, because its first answer may be stored at any moment.
        is_unanswered = conversation in self._unanswered
        turns = self._history.turns(conversation) if conversation else []
        if turns is None and not is_unanswered:
            raise FootnoteError("That conversation is not stored. Ask a new question instead.")
        if not turns:
            return known, Replay()
        return known, plan_replay(turns, setup_digest(settings, known), Files(current))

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


def _list_passages(draft: Draft, found: "Found", advice: str | None) -> None:
    """The answer when Claude cannot be asked."""
    draft.add_passages(found.passages)
    draft.notices += filter(None, [advice])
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


def _prompt(
    asked: "Question", found: "Context", replay: Replay, settings: Settings
) -> tuple[str, PromptContextGenerator, list[Passage]]:
    """The question as it may be sent, the prompt that ends with it, and its passages."""
    question = gate.mask(printable(normalise(asked.text))).strip()
    generator, new = PromptContextGenerator(replay.messages, replay.sources), []
    passages = passages_to_send(found.passages, replay, settings.context_characters)
    opening = found.orientation.passages if found.orientation else ()
    for passage in passages:
        if (number := standing_for(passage, replay)) is not None:
            generator.needed.add(number)
        elif passage not in opening:
            new.append(passage)
    evidence = replace(found, passages=tuple(new), notes=(*found.notes, *replay.notes))
    generator.add_question(question, evidence, found.orientation)
    return question, generator, passages


def _turn(generator: PromptContextGenerator, replay: Replay, setup: str) -> Turn:
    parent = replay.turns[-1].key if replay.turns else None
    messages, sources = generator.own
    edits = replay.outdated, generator.dropped, generator.forgot_thinking
    return Turn(_new_id(), parent, setup, messages, sources, *edits, gate.VERSION)


def _anchor(selection: Selection, outline: "Outline") -> tuple[Anchor, AnchorPin]:
    document, start, end = selection.document, selection.start_line, selection.end_line
    # Nobody points at a blank line to see the answer again.
    start = next((n for n in range(start, end + 1) if document.lines[n - 1].strip()), start)
    start = without_markers(document.sections, start, end)[0]
    names = (d.line for d in outline.definitions if d.start <= start <= d.line <= end)
    name_line = next(names, start)
    hashes = document.line_hashes()
    pin = make_pin(start, hashes[start - 1 : end], hashes)
    cells = holding(document.sections, start, end)
    anchor = Anchor(document.uri, document.path, start, end, origin=document.origin, sections=cells)
    return anchor, AnchorPin(pin, name_line - start)
