"""Whether an endpoint read the passages. Some drop `search_result` blocks, and answer anyway."""

from typing import Any

from footnote.answers.plain import characters
from footnote.answers.prompt import results_in
from footnote.answers.reply import usage_of

# What a token can hold of the characters that `characters` counts.
FEWEST_A_TOKEN, MOST_A_TOKEN = 2.5, 4.8
# A count that is this many times too low is no error of estimation.
FAR_TOO_FEW = 2
# With this many, the request cannot have been read whole.
TRUNCATED_A_TOKEN = 6.5
# The least text whose absence a count can show.
TELLING_CHARACTERS = 1000


class Reading:
    """Judges one reply by who wrote it, and by the tokens that it says it read."""

    def __init__(
        self,
        request: dict[str, Any],
        start: dict[str, Any],
        last: "Reading | None",
        is_direct: bool,
    ) -> None:
        self.size: int = characters(request)
        self.tokens: int = 0
        self._last = (last.size, last.tokens) if last else (self.size, 0)
        self._passages = characters(list(results_in(request["messages"])))
        self._floor = characters(request["system"]) / (FAR_TOO_FEW * MOST_A_TOKEN)
        self._tools = characters(request["tools"])
        self.count(start.get("usage"))
        model = str(start.get("model") or request["model"])
        has_other_id = not str(start.get("id") or "msg").startswith("msg")
        self._is_other_model = has_other_id and "claude" not in model
        self._is_foreign = has_other_id or ("claude" not in model and model != request["model"])
        # Its own hosts read every passage, so a low count only shows text such as rows of dashes.
        if is_direct and not self._is_foreign:
            self._passages = 0

    def count(self, usage: dict[str, Any] | None) -> None:
        """Some gateways give the count only at the end."""
        self.tokens = usage_of(usage or {}).prompt_tokens or self.tokens

    @property
    def is_surely_dropped(self) -> bool:
        size, tokens = self._last
        # What a tool's result adds to the request must add to the count.
        lost_results = (
            self.size - size > TELLING_CHARACTERS
            and tokens
            and (0 < self.tokens - tokens < (self.size - size) / MOST_A_TOKEN / FAR_TOO_FEW)
        )
        return bool(self._passages and (self._is_other_model or lost_results))

    @property
    def is_in_doubt(self) -> bool:
        """Then only a citation shows that the passages were read."""
        return bool(self._passages) and (self.is_likely_dropped or not self.tokens)

    @property
    def is_likely_dropped(self) -> bool:
        is_short = self._floor < self.tokens < self.size / MOST_A_TOKEN
        is_ample = self.tokens > (self.size - self._passages) / FEWEST_A_TOKEN
        return is_short or (self._is_foreign and not is_ample)

    @property
    def is_truncated(self) -> bool:
        """A server with a small window may cut a request down to it. Not every model gets tools."""
        return self._floor < self.tokens < (self.size - self._tools) / TRUNCATED_A_TOKEN


def cites(event: dict[str, Any]) -> bool:
    given = [event.get("delta", {}).get("citation")]
    given += event.get("content_block", {}).get("citations") or ()
    return any(each and each.get("type") == "search_result_location" for each in given)
