"""The loop in which Claude looks further with tools, within bounds, and then answers."""

import logging
from dataclasses import replace

from footnote.answers import failures, tools
from footnote.answers.draft import Draft
from footnote.answers.exchange import Exchange
from footnote.answers.instructions import MAX_CALLS_A_ROUND
from footnote.answers.model import Step
from footnote.answers.prompt import (
    Block,
    PromptContextGenerator,
    text_block,
)
from footnote.answers.reply import Reply
from footnote.base.errors import FootnoteError
from footnote.base.printable import one_line
from footnote.base.settings import Settings
from footnote.evidence.found import Found

log = logging.getLogger(__name__)

# The tools' results for one question may total this many times `context_characters`.
TOOL_BUDGET = 4
LAST_ROUND = "No tool calls are left. Answer with what you have, and say what you could not check."
OUT_OF_CALLS = "Claude reached its limit on look-ups, and answered with what it had found by then."
BUDGET_SPENT = "The rest was left out, because the budget for tools is spent."
LONGEST_NOTICE = 1000
SAID_NOTHING = "(No reply.)"
CONTINUE = "Please continue, and answer my question."
INTERRUPTED = "(This answer was interrupted.)"


class Refused(FootnoteError):
    """Claude declined to answer."""


class Dialogue:
    def __init__(
        self,
        exchange: Exchange,
        settings: Settings,
        generator: PromptContextGenerator,
        run_tool: tools.RunTool,
        draft: Draft,
    ) -> None:
        self._exchange, self._generator = exchange, generator
        self._run_tool, self._draft = run_tool, draft
        self._rounds_left = settings.max_tool_rounds
        self._characters_left = TOOL_BUDGET * settings.context_characters

    async def run(self) -> None:
        """Raises unless the answer is complete. Either way, a follow-up can extend the prompt."""
        generator, must_answer, was_empty = self._generator, not self._may_look, False
        try:
            while True:
                reply = await self._exchange.send(must_answer)
                if reply.stop_reason == "tool_use" and reply.blocks("tool_use") and not must_answer:
                    # Claude is first asked to stop, since forbidding calls loses the prompt cache.
                    must_answer = not self._may_look
                    await self._use_tools(reply)
                elif reply.stop_reason == "end_turn" and not (was_empty or reply.blocks("text")):
                    was_empty = True
                    generator.add("assistant", [text_block(SAID_NOTHING)])
                    generator.add("user", [text_block(CONTINUE)])
                else:
                    self._check_complete(reply)
                    break
        except BaseException:
            # Unfinished thinking and unanswered tool calls would be refused in a follow-up.
            said = self._exchange.reply.blocks("text")
            generator.add("assistant", [*said, text_block(INTERRUPTED)])
            raise
        generator.add("assistant", reply.blocks())
        if self._draft.steps and not self._may_look:
            self._draft.notices.append(OUT_OF_CALLS)

    @property
    def _may_look(self) -> bool:
        return self._rounds_left > 0 and self._characters_left > 0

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
        self._rounds_left -= 1
        results = []
        for call, (found, failed) in zip(calls, outcomes, strict=True):
            remarks = [*(found.notices if failed else found.remarks())]
            remarks += [LAST_ROUND] * (call is calls[-1] and not self._may_look)
            result = {"type": "tool_result", "tool_use_id": call["id"]}
            # Text after a result often brings an empty reply, and none may stand beside its
            # search results. So what there is to say of them goes in the last one's title.
            if content := self._generator.search_results(found.passages):
                content[-1]["title"] += "".join(f"\nNote: {remark}" for remark in remarks)
            result["content"] = content or "\n".join(remarks)
            results.append(result | {"is_error": True} if failed else result)
        self._generator.add("assistant", reply.blocks())
        self._generator.add("user", results)

    async def _call(self, call: Block, number: int) -> tuple[Found, bool]:
        """What a call gives, and whether it failed. The user is told the same as Claude."""
        name, arguments, failed = call["name"], call["input"], True
        try:
            if number >= MAX_CALLS_A_ROUND or not self._may_look:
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
