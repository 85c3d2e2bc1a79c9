"""What Claude's Messages API refuses with a 400, by its documentation and its SDK's types."""

import hashlib
import json
import re

PARAMETERS = {"model", "max_tokens", "messages", "stream", "system", "tools", "tool_choice"}
PARAMETERS |= {"thinking", "output_config", "cache_control", "metadata", "stop_sequences"}
# The required and the optional fields of each kind of block, besides `type`.
FIELDS = {
    "text": ({"text"}, {"citations", "cache_control"}),
    "search_result": ({"source", "title", "content"}, {"citations", "cache_control"}),
    "thinking": ({"thinking", "signature"}, set()),
    "redacted_thinking": ({"data"}, set()),
    "tool_use": ({"id", "name", "input"}, {"caller", "toolset_name", "cache_control"}),
    "tool_result": ({"tool_use_id"}, {"content", "is_error", "cache_control"}),
}
KINDS = {
    "user": {"text", "search_result", "tool_result"},
    "assistant": {"text", "thinking", "redacted_thinking", "tool_use"},
}


class Invalid(Exception):
    pass


def check_request(body, headers):
    _need(headers.get("anthropic-version"), "anthropic-version: header is required")
    _need(headers.get("Content-Type") == "application/json", "the body must be JSON")
    text = json.dumps(body, ensure_ascii=False)
    _need(not re.search("[\ud800-\udfff]", text), "the body is not valid JSON: lone surrogate")
    _check_parameters(body)
    messages = body["messages"]
    _need(messages and messages[0]["role"] == "user", "the first message must be the user's")
    _need(messages[-1]["role"] == "user", "this model does not support prefill")
    calls = []
    for number, message in enumerate(messages):
        blocks = blocks_of(message)
        _need(blocks, f"messages.{number}: content must not be empty")
        for block in blocks:
            _check_block(block, KINDS[message["role"]])
            if block["type"] == "thinking":
                expected = signature(body, messages[:number])
                _need(block["signature"] == expected, "history was altered before a thinking block")
            if block["type"] == "text":
                _check_citations(block, messages[:number])
        answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        leading = [block.get("tool_use_id") for block in blocks[: len(calls)]]
        _need(sorted(answered) == sorted(calls), "each tool_use needs one tool_result right after")
        _need(leading == answered, "tool_result blocks must come first")
        calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
        _need(not calls or body.get("tools"), "tool_use blocks need `tools`")
    enabled = {bool(r.get("citations", {}).get("enabled")) for r in search_results(messages)}
    _need(len(enabled) < 2, "citations must be on for all search results, or for none")
    _need(text.count('"cache_control": {') <= 4, "at most 4 cache breakpoints")


def signature(body, earlier):
    """A thinking block is bound to the model, system prompt, tools and messages before it."""
    bound = unmarked([body["model"], body.get("system"), body.get("tools"), earlier])
    return hashlib.sha256(json.dumps(bound, sort_keys=True).encode()).hexdigest()


def unmarked(value):
    """Moving a cache breakpoint alters nothing."""
    if isinstance(value, dict):
        return {key: unmarked(item) for key, item in value.items() if key != "cache_control"}
    return list(map(unmarked, value)) if isinstance(value, list) else value


def blocks_of(holder):
    content = holder.get("content", [])
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def search_results(messages):
    """In the order that `search_result_index` counts them."""
    results = []
    for message in messages:
        for block in blocks_of(message):
            inner = blocks_of(block) if block["type"] == "tool_result" else [block]
            results += [each for each in inner if each["type"] == "search_result"]
    return results


def _check_parameters(body):
    _need(body.keys() <= PARAMETERS, f"unknown parameters: {body.keys() - PARAMETERS}")
    _need(body.keys() >= {"model", "max_tokens", "messages"}, "a required parameter is missing")
    _need(0 < body["max_tokens"] <= 128_000, "max_tokens is out of range")
    _need(body.get("stream") is True, "the stand-in only streams")
    thinking = body.get("thinking", {}).get("type", "adaptive")
    _need(thinking in ("adaptive", "between_tools"), f"thinking cannot be {thinking}")
    choice = body.get("tool_choice", {}).get("type", "auto")
    _need(choice in ("auto", "none"), "tool use cannot be forced")
    output = body.get("output_config", {})
    _need(output.get("effort", "low") in ("low", "medium", "high", "xhigh", "max"), "bad effort")
    if effort := output.get("effort"):
        _need(not re.search("(haiku|sonnet)-4-5", body["model"]), "effort is not supported")
        _need(effort != "xhigh" or "-4-6" not in body["model"], "this effort is not supported")
    _need("format" not in output, "citations cannot be used with an output format")
    for tool in body.get("tools", []):
        _need(re.fullmatch(r"[\w-]{1,64}", tool["name"]), "a tool's name is not valid")
        _need(tool["input_schema"].get("type") == "object", "input_schema must be an object")


def _check_block(block, kinds):
    kind = block.get("type")
    _need(kind in kinds, f"a {kind} block is not allowed here")
    required, optional = FIELDS[kind]
    fields = block.keys() - {"type"}
    _need(required <= fields <= required | optional, f"wrong fields in a {kind} block: {fields}")
    if kind == "text":
        _need(block["text"].strip(), "text blocks must hold more than whitespace")
    elif kind == "tool_use":
        _need(isinstance(block["input"], dict), "a tool's input must be an object")
    elif kind == "search_result":
        _need(block["content"], "a search result needs content")
        for inner in block["content"]:
            _check_block(inner, {"text"})
    elif kind == "tool_result":
        for inner in blocks_of(block):
            _check_block(inner, {"text", "search_result"})
        mixed = len({inner["type"] for inner in blocks_of(block)}) > 1
        _need(not mixed, "a tool result with search results may hold nothing else")


def _check_citations(block, earlier):
    for citation in block.get("citations") or []:
        results, index = search_results(earlier), citation["search_result_index"]
        _need(0 <= index < len(results), "a citation names no search result")
        start, end = citation["start_block_index"], citation["end_block_index"]
        _need(0 <= start < end <= len(results[index]["content"]), "a citation is out of range")


def _need(condition, reason):
    if not condition:
        raise Invalid(reason)
