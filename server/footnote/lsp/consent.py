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


class Consent:
    def __init__(self, server: LanguageServer, engine: Engine) -> None:
        self._server, self._engine = server, engine
        # A question that was left unanswered is not put again until the next start.
        self._unanswered: set[tuple[Path, bool]] = set()

    def due(self) -> list[tuple[Path, Plan]]:
        pending = self._engine.voyage.pending()
        due = [(r, plan) for r, plan in pending if (r, plan.over_cap) not in self._unanswered]
        self._unanswered.update((root, plan.over_cap) for root, plan in due)
        return due

    async def decide(self, root: Path, allow: bool | None) -> None:
        """Without `allow`, the user is asked."""
        if allow is False:
            return await asyncio.to_thread(self._engine.voyage.set_consent, root, False)
        if not self._engine.settings.voyage_api_key:
            raise FootnoteError("There is no Voyage key. Set VOYAGE_API_KEY to use Voyage.")
        await self._engine.wait()
        plan = await asyncio.to_thread(self._engine.voyage.plan, root)
        if allow:
            return await asyncio.to_thread(self._engine.voyage.set_consent, root, True, plan)
        await self.ask(root, plan)

    async def ask(self, root: Path, plan: Plan) -> None:
        params = types.ShowMessageRequestParams(
            type=types.MessageType.Warning if plan.over_cap else types.MessageType.Info,
            message=plain(_question(root, plan)),
            actions=[types.MessageActionItem(title=title) for title in (YES, NO)],
        )
        protocol = self._server.protocol
        try:
            reply = await protocol.send_request_async(types.WINDOW_SHOW_MESSAGE_REQUEST, params)
        except JsonRpcException:  # Helix, for one, shows no prompts.
            advice = f"To use Voyage, run `footnote index` in {root}. It shows the price first."
            return tell(self._server, types.MessageType.Info, advice)
        choice = reply.get("title") if isinstance(reply, dict) else None
        if choice in (YES, NO) and root in self._engine.roots:
            await asyncio.to_thread(self._engine.voyage.set_consent, root, choice == YES, plan)
            self._unanswered.discard((root, plan.over_cap))


def _question(root: Path, plan: Plan) -> str:
    price = "under $0.01" if plan.dollars < 0.01 else f"${plan.dollars:,.2f}"
    cap = " With any earlier uploads, that passes uploadCapTokens." if plan.over_cap else ""
    return (
        f"Send the code in {root.name} to Voyage, to improve search? {plan.files:,} files, about "
        f"{plan.tokens:,} tokens and {price} with {plan.model}.{cap} Later saves are sent too."
    )
