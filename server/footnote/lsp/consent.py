"""Asking the user before a folder's code goes to Voyage."""

import asyncio
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from footnote.base.errors import FootnoteError
from footnote.engine import Engine, Plan
from footnote.lsp.messages import plain, tell

YES, NO = "Yes, send it", "No, keep it local"
NAMED_FILES = 3


class ConsentPrompts:
    def __init__(self, server: LanguageServer, engine: Engine) -> None:
        self._server, self._engine = server, engine
        # A question that was left unanswered is not put again until the next start.
        self._unanswered: set[tuple[Path, bool, bool]] = set()

    def due(self) -> list[tuple[Path, Plan]]:
        questions = self._engine.voyage.questions.items()
        due = [(r, plan) for r, plan in questions if _kind(r, plan) not in self._unanswered]
        self._unanswered.update(_kind(root, plan) for root, plan in due)
        return due

    async def decide(self, root: Path, allow: bool | None) -> None:
        """Without `allow`, the user is asked."""
        if allow is False:
            return await asyncio.to_thread(self._engine.voyage.refuse, root)
        if not self._engine.settings.voyage_api_key:
            raise FootnoteError("There is no Voyage key. Set VOYAGE_API_KEY to use Voyage.")
        await self._engine.wait()
        plan = await asyncio.to_thread(self._engine.voyage.plan, root)
        if allow:
            return await asyncio.to_thread(self._engine.voyage.allow, root, plan)
        await self.ask(root, plan)

    async def ask(self, root: Path, plan: Plan) -> None:
        is_warning = plan.over_cap or plan.once_excluded
        params = types.ShowMessageRequestParams(
            type=types.MessageType.Warning if is_warning else types.MessageType.Info,
            message=plain(_question(root, plan)),
            actions=[types.MessageActionItem(title=title) for title in (YES, NO)],
        )
        protocol = self._server.protocol
        try:
            reply = await protocol.send_request_async(types.WINDOW_SHOW_MESSAGE_REQUEST, params)
        except JsonRpcException:  # Helix, for one, shows no prompts.
            return tell(self._server, types.MessageType.Info, _advice(root, plan))
        choice = reply.get("title") if isinstance(reply, dict) else None
        if choice in (YES, NO) and root in self._engine.roots:
            await asyncio.to_thread(self._answer, root, plan, choice == YES)
            self._unanswered.discard(_kind(root, plan))

    def _answer(self, root: Path, plan: Plan, is_yes: bool) -> None:
        voyage = self._engine.voyage
        if is_yes:
            voyage.allow(root, plan)
        elif plan.once_excluded:
            voyage.keep_local(root, plan)
        else:
            voyage.refuse(root)


def _kind(root: Path, plan: Plan) -> tuple[Path, bool, bool]:
    return root, plan.over_cap, bool(plan.once_excluded)


def _question(root: Path, plan: Plan) -> str:
    price = "under $0.01" if plan.dollars < 0.01 else f"${plan.dollars:,.2f}"
    files = f"{plan.files:,} file{'s' * (plan.files != 1)}"
    cost = f"{files}, about {plan.tokens:,} tokens and {price} with {plan.model}."
    cost += " With any earlier uploads, that passes uploadCapTokens." * plan.over_cap
    if plan.once_excluded:
        return f"{_once_excluded(root, plan)} Send that to Voyage too? {cost}"
    ask = f"Send the code in {root.name} to Voyage, to improve search?"
    return f"{ask} {cost} Later saves are sent too."


def _advice(root: Path, plan: Plan) -> str:
    if plan.once_excluded:
        return f"{_once_excluded(root, plan)} To send that to Voyage, run `footnote index`."
    return f"To use Voyage, run `footnote index` in {root}. It shows the price first."


def _once_excluded(root: Path, plan: Plan) -> str:
    named, more = plan.once_excluded[:NAMED_FILES], len(plan.once_excluded) - NAMED_FILES
    files = ", ".join(named) + f" and {more:,} more" * (more > 0)
    return f"A rule in {root.name} no longer excludes {files}, so far kept local."
