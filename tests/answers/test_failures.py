"""Each failure of Claude gets a message that says what to do, and loses no text."""

import asyncio
import socket

import pytest

from footnote.base.errors import FootnoteError
from footnote.base.settings import load_settings
from support.claude import Cut, Failure, Pause, Reply, Text, Tool


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([Failure(401)], "refused the API key.*told to fail. Check ANTHROPIC_API_KEY"),
        ([Failure(402, "No credit.")], "No credit. Check your credit"),
        ([Failure(403)], "Check the key's permissions"),
        ([Failure(404)], "no model named claude-sonnet-5-5"),
        ([Failure(400, "prompt is too long: 2000000 tokens")], "Start a new one"),
        ([Failure(400, "Bad \x1b[2J")], r"\(400\): Bad ␛"),
        ([Failure(429, retry_after=3600)], "rate limit.*Ask again in 60 minutes"),
        ([Failure(429, code="enforced_spend_limit_reached")] * 3, "spend limit"),
        ([Failure(529)] * 3, "overloaded. Ask again"),
        ([Failure(500)] * 3, "Claude failed.*Ask again"),
        ([Reply(Cut("error"))], "overloaded"),
        ([Reply(Cut("end"))], "ended before the answer did"),
        ([Reply(stop="max_tokens")], "raise maxAnswerTokens"),
        ([Reply(), Reply()], "without writing an answer"),
    ],
)
async def test_a_failure_before_any_text_is_an_error(claude, workspace, replies, message):
    claude.script(*replies)
    with pytest.raises(FootnoteError, match=message):
        await workspace.ask()
    assert len(claude.requests) == len(replies)
    assert workspace.engine.history.conversations([workspace.root]) == []
    # A client that has seen the conversation's id in an event may try again under it.
    assert (await workspace.ask(after=workspace.events[0])).status == "complete"


async def test_a_passing_failure_is_retried(claude, workspace):
    claude.script(Failure(529), Failure(429))
    assert (await workspace.ask()).status == "complete"


@pytest.mark.parametrize(
    ("rest", "stop", "status", "message"),
    [
        ([Cut("error")], None, "partial", "overloaded"),
        ([Cut("end")], None, "partial", "ended before the answer did"),
        ([Cut("drop")], None, "partial", "connection to Claude at 127.0.0.1 failed"),
        ([Cut("garbage")], None, "partial", "could not be read"),
        ([], "max_tokens", "partial", "token limit"),
        ([], "model_context_window_exceeded", "partial", "too long"),
        ([], "refusal", "refused", "declined"),
    ],
)
async def test_text_before_a_failure_is_kept(claude, workspace, rest, stop, status, message):
    claude.script(Reply(Text(["It waits ", "in `sle", *rest], cite="time.sleep"), stop=stop))
    answer = await workspace.ask()
    assert (answer.status, answer.markdown) == (status, "It waits in \\`sle[^1]")
    assert message in answer.error
    assert workspace.streamed == answer.markdown
    assert workspace.stored(answer.id) == answer
    assert (await workspace.ask("Go on", after=answer)).status == "complete"
    assert ("It waits in" in claude.requests[-1].text) == (status != "refused")


async def test_a_model_that_ignores_the_bound_is_stopped(claude, workspace):
    claude.default = Reply("Hm.", Tool("grep", pattern="retry"))
    await workspace.start(maxToolRounds=1)
    answer = await workspace.ask()
    assert (answer.status, len(claude.requests)) == ("partial", 3)
    claude.script(Reply("Done."))
    assert (await workspace.ask(after=answer)).status == "complete"


async def test_cancelling_hangs_up_and_stores_the_text_so_far(claude, workspace):
    claude.script(Reply(Tool("grep", pattern="retry")), Reply(Text(["Half an", Pause(), "swer"])))
    answer = await workspace.cancel_when(lambda: workspace.streamed)
    assert await asyncio.to_thread(claude.hung_up.wait, 60)
    assert (answer.status, answer.markdown) == ("cancelled", "Half an")
    await workspace.start()
    assert (await workspace.ask(after=answer)).status == "complete"
    assert "Half an" in claude.requests[-1].text


async def test_a_turn_cancelled_in_a_tool_call_can_be_followed_up(claude, workspace):
    claude.script(Reply(Tool("read", path="mail.py"), pause := Pause()))
    answer = await workspace.cancel_when(pause.reached.is_set)
    assert (await workspace.ask(after=answer)).references


async def test_a_wrong_setting_is_named_and_can_be_put_right(claude, workspace):
    # The port stays taken, or another test's stand-in could get it. macOS lets a caller time out.
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        await workspace.start(anthropicBaseUrl=f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(FootnoteError, match="Check your network and ANTHROPIC"):
            await workspace.ask()
    await workspace.start(anthropicApiKey="“pasted”")
    with pytest.raises(FootnoteError, match="a character that no key has"):
        await workspace.ask()
    workspace.engine.configure(load_settings())
    assert (await workspace.ask()).status == "complete"


@pytest.mark.parametrize(
    ("name", "value"),
    [("ALL_PROXY", "socks://127.0.0.1:{port}"), ("SSL_CERT_FILE", "missing.pem")],
)
async def test_a_bad_network_variable_is_named(claude, workspace, monkeypatch, name, value):
    for exempt in ("NO_PROXY", "no_proxy", "all_proxy"):
        monkeypatch.delenv(exempt, raising=False)
    monkeypatch.setenv(name, value.format(port=claude.url.rpartition(":")[2]))
    with pytest.raises(FootnoteError, match=name):
        await workspace.ask()
