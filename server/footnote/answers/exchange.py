"""One request and its reply, asked again in another form where the endpoint cannot take it."""

import asyncio
import time
from contextlib import aclosing
from typing import Any

from footnote.answers import failures, quirks
from footnote.answers.claude import Claude
from footnote.answers.draft import Draft
from footnote.answers.failures import Cause, Unsuited
from footnote.answers.hosts import is_direct
from footnote.answers.prompt import PromptContextGenerator
from footnote.answers.quirks import Quirk
from footnote.answers.reading import Reading, cites
from footnote.answers.reply import Reply
from footnote.answers.request import fitted_request
from footnote.base.settings import Settings

TICK_SECONDS = 5
HINT_SECONDS = 20
SHED = "This conversation is long, so its oldest passages were dropped. Claude can read them again."
AS_TEXT = "This endpoint does not read citable passages, so they go to it as numbered plain text."


class Exchange:
    def __init__(
        self,
        claude: Claude,
        settings: Settings,
        generator: PromptContextGenerator,
        draft: Draft,
        known: set[Quirk],
    ) -> None:
        self._claude, self._settings = claude, settings
        self._generator, self._draft = generator, draft
        self.quirks, self._remembered = set(known), known
        # The latest, however it ended.
        self.reply = Reply(draft, settings.model)
        self._reading: Reading | None = None
        self._heard = 0.0

    async def send(self, must_answer: bool = False) -> Reply:
        while True:
            is_plain = Quirk.NO_SEARCH_RESULTS in self.quirks
            self.reply = Reply(self._draft, self._settings.model, is_plain)
            ticks = asyncio.create_task(self._tell_of_silence())
            try:
                request = fitted_request(self._settings, self._generator, self.quirks, must_answer)
                if self._generator.dropped and SHED not in self._draft.notices:
                    self._draft.notices.append(SHED)
                await self._receive(request, is_plain)
                break
            except Unsuited as refusal:
                if not self._adapt(refusal.cause):
                    raise
            finally:
                ticks.cancel()
                self.reply.end()
        if self.quirks != self._remembered:  # Only what has now worked.
            self._remembered = set(self.quirks)
            await asyncio.to_thread(quirks.remember, self._settings, self._remembered)
        return self.reply

    async def _receive(self, request: dict[str, Any], is_plain: bool) -> None:
        """While it is in doubt whether the code was read, nothing of the reply is shown."""
        reply, reading = self.reply, None
        held: list[dict[str, Any]] | None = None
        async with aclosing(self._claude.stream(request)) as events:
            async for event in events:
                self._heard = time.monotonic()
                if not isinstance(event, dict):
                    continue
                reply.count(event)
                if event.get("type") == "message_start":
                    start = event.get("message") or {}
                    reading = Reading(request, start, self._reading, is_direct(self._settings))
                    if reading.is_surely_dropped:
                        raise Unsuited(failures.NOT_READ, Quirk.NO_SEARCH_RESULTS)
                    if is_plain and reading.is_truncated:
                        raise Unsuited(failures.truncated(reading.tokens), Cause.TOO_LONG)
                    held = [] if reading.is_in_doubt else None
                elif reading:
                    reading.count(event.get("usage"))
                if held is not None and not cites(event):
                    held.append(event)
                    continue
                for each in (*(held or ()), event):
                    reply.take(each)
                held = None
        if held and reading and reading.is_likely_dropped:
            raise Unsuited(failures.NOT_READ, Quirk.NO_SEARCH_RESULTS)
        for each in held or ():
            reply.take(each)
        self._reading = reading
        if reply.stop_reason == "model_context_window_exceeded" and not reply.blocks("text"):
            raise Unsuited(failures.TOO_LONG, Cause.TOO_LONG)

    def _adapt(self, cause: Cause | Quirk) -> bool:
        """False if there is nothing left to change."""
        self._reading = None
        if cause is Cause.THINKING:
            return self._generator.forget_thinking()
        if cause is Cause.TOO_LONG:
            return self._generator.shed()
        if cause in self.quirks:
            return False
        self.quirks.add(cause)
        if cause is Quirk.NO_SEARCH_RESULTS:
            self._generator.forget_thinking()
            self._draft.notices.append(AS_TEXT)
        return True

    async def _tell_of_silence(self) -> None:
        self._heard = time.monotonic()
        while True:
            await asyncio.sleep(TICK_SECONDS)
            if (seconds := round(time.monotonic() - self._heard)) >= TICK_SECONDS:
                hint = f" {failures.check_address(self._settings)}" * (seconds >= HINT_SECONDS)
                self._draft.wait(f"Nothing from Claude for {seconds} s.{hint}")
