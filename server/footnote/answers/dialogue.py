"""The loop in which Claude looks further with tools, within bounds, and then answers."""

import json
import logging
from contextlib import aclosing
from dataclasses import replace
from functools import cache
from typing import Any

from footnote.answers import failures, tools
from footnote.answers.claude import Claude
from footnote.answers.draft import Draft
from footnote.answers.instructions import MAX_CALLS_A_ROUND, instructions
from footnote.answers.model import Step
from footnote.answers.prompt import (
    CACHE,
    Block,
    PromptContextGenerator,
    note_blocks,
    text_block,
)
from footnote.answers.reply import Reply
from footnote.base.errors import FootnoteError
from footnote.base.printable import one_line
from footnote.base.settings import Settings
from footnote.base.text import digest
from footnote.evidence.found import Found

log = logging.getLogger(__name__)

# The tools' results for one question may total this many times `context_characters`.
TOOL_BUDGET = 4
LAST_ROUND = "No tool calls are left. Answer with what you have, and say what you could not check."
OUT_OF_CALLS = "Claude reached its limit on look-ups, and answered with what it had found by then."
BUDGET_SPENT = "The rest was left out, because the budget for tools is spent."
LONGEST_NOTICE = 1000
INTERRUPTED = "(This answer was interrupted.)"


class Refused(FootnoteError):
    """Claude declined to answer."""


@cache
def setup_digest(settings: Settings) -> str:
    setup = settings.model, instructions(settings), tools.definitions(settings)
    return digest(json.dumps(setup)).hex()


class Dialogue:
    def __init__(
        self,
        claude: Claude,
        settings: Settings,
        generator: PromptContextGenerator,
        run_tool: tools.RunTool,
        draft: Draft,
    ) -> None:
        self._claude, self._settings, self._generator = claude, settings, generator
        self._run_tool, self._draft = run_tool, draft
        self._rounds_left = settings.max_tool_rounds
        self._characters_left = TOOL_BUDGET * settings.context_characters

    async def run(self) -> None:
        """Raises unless the answer is complete. Either way, a follow-up can extend the prompt."""
        while True:
            reply = Reply(self._draft)
            try:
                await self._receive(reply)
                if not self._wants_tools(reply):
                    self._check_complete(reply)
                    if self._draft.steps and not self._may_look:
                        self._draft.notices.append(OUT_OF_CALLS)
                    return self._generator.add("assistant", reply.blocks())
                await self._use_tools(reply)
            except BaseException:
                # Unfinished thinking and unanswered tool calls would be refused in a follow-up.
                self._generator.add("assistant", [*reply.blocks("text"), text_block(INTERRUPTED)])
                raise

    @property
    def _may_look(self) -> bool:
        return self._rounds_left > 0 and self._characters_left > 0

    def _request(self) -> dict[str, Any]:
        settings = self._settings
        request = {
            "model": settings.model,
            "max_tokens": settings.max_answer_tokens,
            "system": instructions(settings),
            # The tools stay listed at the bound, because earlier thinking depends on them.
            "tools": tools.definitions(settings),
            "messages": self._generator.prompt,
            "cache_control": CACHE,
        }
        # The one current model that has no effort levels.
        if not settings.model.startswith("claude-haiku-4"):
            request["output_config"] = {"effort": settings.effort}
        return request if self._may_look else request | {"tool_choice": {"type": "none"}}

    async def _receive(self, reply: Reply) -> None:
        try:
            async with aclosing(self._claude.stream(self._request())) as events:
                async for event in events:
                    reply.take(event)
        finally:
            reply.end()

    def _wants_tools(self, reply: Reply) -> bool:
        return reply.stop_reason == "tool_use" and self._may_look and bool(reply.blocks("tool_use"))

    def _check_complete(self, reply: Reply) -> None:
        if reply.stop_reason not in ("end_turn", "stop_sequence") or reply.blocks("tool_use"):
            failure = Refused if reply.stop_reason == "refusal" else FootnoteError
            raise failure(failures.describe_stop(reply.stop_reason, reply.explanation))
        if not reply.blocks("text"):
            raise FootnoteError(failures.NO_ANSWER)

    async def _use_tools(self, reply: Reply) -> None:
        calls = reply.blocks("tool_use")
        # The prompt and its metadata change only once every call is done, as any may be cancelled.
        outcomes = [await self._call(call, number) for number, call in enumerate(calls)]
        results, notes = [], []
        for call, (found, failed) in zip(calls, outcomes, strict=True):
            result = {"type": "tool_result", "tool_use_id": call["id"]}
            if content := self._generator.search_results(found.passages):
                results.append(result | {"content": content})
                # A result that holds search results may hold nothing else.
                about = f"About the {call['name']} call {call['id']}"
                notes += [f"{about}: {note}" for note in (*found.notes, *found.notices)]
            elif failed:
                results.append(result | {"content": " ".join(found.notices), "is_error": True})
            else:
                results.append(result | {"content": "\n".join(found.remarks())})
        self._rounds_left -= 1
        self._generator.add("assistant", reply.blocks())
        self._generator.add(
            "user", results + note_blocks(notes + [LAST_ROUND] * (not self._may_look))
        )

    async def _call(self, call: Block, number: int) -> tuple[Found, bool]:
        """What a call gives, and whether it failed. The user is told the same as Claude."""
        name, arguments, failed = call["name"], call["input"], True
        try:
            if number >= MAX_CALLS_A_ROUND or self._characters_left <= 0:
                raise FootnoteError("This call was not run: it is over the limit.")
            found, failed = self._within_budget(await self._run_tool(name, arguments)), False
        except FootnoteError as error:
            found = Found((), (str(error),))
        except Exception:
            log.info("The %s tool failed.", name, exc_info=True)
            found = Found((), ("The tool failed. Try another way.",))
        summary = one_line(tools.summary(name, arguments))
        notices = tuple(one_line(notice, LONGEST_NOTICE) for notice in found.notices)
        self._draft.add_step(Step(one_line(name), summary, failed, notices), found.passages)
        if failed:
            self._draft.notices.append(f"A step failed ({summary}). {notices[0]}")
        return found, failed

    def _within_budget(self, found: Found) -> Found:
        self._characters_left -= sum(map(len, found.notes))
        for count, passage in enumerate(found.passages):
            self._characters_left -= len(passage.text)
            if self._characters_left < 0:
                if not count:
                    raise FootnoteError("Its result is over what is left of the budget for tools.")
                return replace(found, passages=found.passages[:count]).telling(BUDGET_SPENT)
        return found
