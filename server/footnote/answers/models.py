"""What is known of each Claude model, under whichever id a host gives it."""

import re
from typing import NamedTuple

from footnote.answers.model import Usage

CACHE_WRITE = 1.25
LONG_PROMPT_TOKENS = 100_000
_EFFORTS = ("low", "medium", "high", "xhigh", "max")
_NO_XHIGH = ("low", "medium", "high", "max")


class Model(NamedTuple):
    # List prices, in dollars for a million tokens.
    input: float
    output: float
    cache_read: float
    window: int = 1_000_000
    efforts: tuple[str, ...] = _EFFORTS
    # All of a request with a long prompt costs this many times more.
    long_prompt: float = 1


MODELS = {
    "haiku-5-5": Model(0.1, 0.5, 0.01, long_prompt=5),
    "sonnet-5-5": Model(2, 10, 0.2),
    "opus-5-5": Model(4, 20, 0.2),
    "fable-5-1": Model(10, 50, 0.25),
    "fable-5": Model(10, 50, 1),
    "sonnet-5": Model(2, 10, 0.2),
    **dict.fromkeys(("opus-5", "opus-4-8", "opus-4-7"), Model(5, 25, 0.5)),
    "opus-4-6": Model(5, 25, 0.5, efforts=_NO_XHIGH),
    "sonnet-4-6": Model(3, 15, 0.3, efforts=_NO_XHIGH),
    "opus-4-5": Model(5, 25, 0.5, 200_000, _EFFORTS[:3]),
    "sonnet-4-5": Model(3, 15, 0.3, 200_000, ()),
    "haiku-4-5": Model(1, 5, 0.1, 200_000, ()),
}
# For a picker, cheapest first.
OFFERED = ("claude-haiku-5-5", "claude-sonnet-5-5", "claude-opus-5-5", "claude-fable-5-1")
SMALLEST_WINDOW = 200_000

_NAME = re.compile(r"claude-([a-z]+-\d(?:[-.]\d(?!\d))?)")


def known(id: str) -> Model | None:
    name = _NAME.search(id.lower())
    return MODELS.get(name[1].replace(".", "-")) if name else None


def effort_for(id: str, wanted: str) -> str | None:
    """The nearest level that the model takes, if it takes any."""
    levels = model.efforts if (model := known(id)) else _EFFORTS
    return next((e for e in reversed(_EFFORTS[: _EFFORTS.index(wanted) + 1]) if e in levels), None)


def window(id: str) -> int:
    return model.window if (model := known(id)) else SMALLEST_WINDOW


def price(id: str, usage: Usage) -> float | None:
    """Of one request."""
    if not (model := known(id)):
        return None
    dollars = (usage.input_tokens + CACHE_WRITE * usage.cache_write_tokens) * model.input
    dollars += usage.cache_read_tokens * model.cache_read + usage.output_tokens * model.output
    return dollars / 1e6 * (model.long_prompt if usage.prompt_tokens > LONG_PROMPT_TOKENS else 1)


def choices(current: str) -> list[dict[str, str]]:
    def label(id: str) -> str:
        model = known(id)
        return f"${model.input:g} in, ${model.output:g} out, a million tokens" if model else ""

    return [{"id": id, "label": label(id)} for id in dict.fromkeys((*OFFERED, current))]
