"""A tiny conversation about made-up code, which shows whether Claude works from here."""

from footnote.answers.claude import Claude
from footnote.answers.dialogue import Dialogue
from footnote.answers.draft import Draft
from footnote.answers.exchange import Exchange
from footnote.answers.hosts import find_credentials, host_name, other_host
from footnote.answers.prompt import PromptContextGenerator
from footnote.answers.quirks import remember
from footnote.base.errors import FootnoteError
from footnote.base.settings import Settings
from footnote.evidence.document import Document
from footnote.evidence.found import Found

LAMP = "from oil import MINUTES\n\n\ndef burn_time(wicks):\n    return MINUTES // wicks\n"
OIL = "MINUTES = 84\n"
QUESTION = "Read oil.py with your tool. Then say in one sentence what burn_time(2) returns."
FOLLOW_UP = "And burn_time(4)? One sentence."


async def try_claude(settings: Settings) -> list[str]:
    """What was seen to work. It finds out afresh what the endpoint cannot take."""
    if not find_credentials(settings):
        advice = other_host(settings) or "Set ANTHROPIC_API_KEY."
        raise FootnoteError(f"No credentials were found. {advice}")
    claude, generator = Claude(settings), PromptContextGenerator()
    draft = Draft("", "", generator.metadata, None)
    exchange = Exchange(claude, settings, generator, draft, set())

    async def run_tool(name: str, arguments: object) -> Found:
        return _whole("oil.py", OIL)

    try:
        for question, found in ((QUESTION, _whole("lamp.py", LAMP)), (FOLLOW_UP, Found(()))):
            generator.add_question(question, found, None)
            await Dialogue(exchange, settings, generator, run_tool, draft).run()
    finally:
        await claude.aclose()
    remember(settings, exchange.quirks)
    model = draft.other_model or settings.model
    if not draft.builder.references:
        raise FootnoteError(f"{model} answered, but cited nothing. Try a more capable model.")
    return [
        f"{host_name(settings)} served {model}, which cited its code and took a follow-up.",
        "A tool round worked." if draft.steps else "It called no tool, so tools are untested.",
        *(f"The endpoint cannot take {quirk}." for quirk in sorted(exchange.quirks)),
        f"{draft.usage.label}.",
    ]


def _whole(name: str, text: str) -> Found:
    return Found((Document(f"untitled:{name}", name, text).passage(1, text.count("\n")),))
