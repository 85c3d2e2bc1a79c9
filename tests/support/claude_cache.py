"""The prompt cache's documented rules and prices, at four characters a token."""

import hashlib
import json

from support.claude_rules import blocks_of, unmarked

LOOKBACK_BLOCKS = 20
FEWEST_TOKENS = 512
# Against the price of plain input.
WRITE, READ = 1.25, 0.1


class PromptCache:
    """An entry is written at each breakpoint, and found from one up to 20 blocks later."""

    def __init__(self):
        self._entries = set()

    def bill(self, body):
        setup = [*body.get("tools", []), *blocks_of({"content": body.get("system", [])})]
        blocks = [*setup, *(block for message in body["messages"] for block in blocks_of(message))]
        state, tokens, prefixes = hashlib.sha256(body["model"].encode()), 0, []
        for number, block in enumerate(blocks):
            if number == len(setup):  # A change of these loses the messages, and no more.
                state.update(
                    json.dumps([body.get("tool_choice"), body.get("output_config")]).encode()
                )
            state.update(json.dumps(unmarked(block), sort_keys=True).encode())
            tokens += _characters(block) / 4
            prefixes.append((state.digest(), round(tokens)))
        marks = [number for number, block in enumerate(blocks) if "cache_control" in block]
        marks += [len(blocks) - 1] * ("cache_control" in body)
        marks = [mark for mark in marks if prefixes[mark][1] >= FEWEST_TOKENS]
        near = (p for m in marks for p in prefixes[max(0, m + 1 - LOOKBACK_BLOCKS) : m + 1])
        read = max((size for key, size in near if key in self._entries), default=0)
        cached = max((prefixes[mark][1] for mark in marks), default=0)
        self._entries.update(prefixes[mark][0] for mark in marks)
        return {
            "input_tokens": round(tokens) - cached,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": cached - read,
        }


def billed(requests):
    """In tokens of plain input."""
    return sum(
        usage["input_tokens"]
        + WRITE * usage["cache_creation_input_tokens"]
        + READ * usage["cache_read_input_tokens"]
        for usage in (request.usage for request in requests)
    )


def _characters(value):
    if isinstance(value, dict):
        free = "citations", "cache_control", "signature"
        return sum(_characters(item) for key, item in value.items() if key not in free)
    return sum(map(_characters, value)) if isinstance(value, list) else len(str(value))
