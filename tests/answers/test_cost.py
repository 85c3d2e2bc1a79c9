"""Nothing that the cache could serve is paid for again, and no paid round is lost."""

import json
from itertools import pairwise

import pytest

from footnote.answers import models
from footnote.answers.reading import Reading
from footnote.engine import Attached
from support.claude import Failure, Reply, Text, Tool
from support.files import write
from support.programs import footnote, footnote_json

TOPICS = "anchor beacon cargo dock ferry harbour keel lantern".split()  # noqa: SIM905


def harbour(root):
    def module(name):
        rows = (
            f"def {name}_{n}():\n    return '{name} {n}'\n" + "pad = 0\n" * 9 for n in range(25)
        )
        return "".join(rows)

    return write(root, {f"{name}.py": module(name) for name in TOPICS})


def total(request):
    return sum(request.usage.values())


async def test_each_request_reads_all_of_the_last_from_the_cache(claude, workspace):
    harbour(workspace.root)
    await workspace.start(maxToolRounds=2)
    answer = None
    for topic in TOPICS:
        greps = [Tool("grep", pattern=f"{topic}_{n}") for n in range(10)]
        claude.script(Reply(*greps), Reply(Tool("read", path=f"{topic}.py")))
        answer = await workspace.ask(f"What is the {topic}?", after=answer)
    assert len(claude.requests) == 24
    for before, after in pairwise(claude.requests):
        assert after.usage["cache_read_input_tokens"] == total(before)


async def test_the_price_follows_the_tokens(claude, workspace):
    usage = (await workspace.ask()).usage
    written, fresh = usage.cache_write_tokens, usage.input_tokens
    assert usage.cost_usd == pytest.approx((2.5 * written + 2 * fresh + 10 * 42) / 1e6)
    assert usage.label.endswith(f"42 out, ${usage.cost_usd:.3f}")
    assert (await workspace.ask(model="claude-sonnet-9")).usage.cost_usd is None


@pytest.mark.parametrize("is_refused", [False, True])
async def test_a_long_conversation_drops_its_oldest_evidence(
    claude, workspace, monkeypatch, is_refused
):
    harbour(workspace.root)
    limit, usual = 7000, claude.default
    if is_refused:
        too_long = Failure(400, "prompt is too long: 9000 tokens > 7000 maximum")
        claude.default = lambda request: too_long if total(request) > limit else usual(request)
    else:
        monkeypatch.setattr(models, "window", lambda model: limit / 0.7)
    answers = [None]
    for topic in [*TOPICS, TOPICS[0]]:
        answers.append(await workspace.ask("What is this?", f"{topic}.py", after=answers[-1]))
        assert (answers[-1].status, total(claude.requests[-1]) <= limit) == ("complete", True)
        assert f"def {topic}_24" in claude.requests[-1].text
        for reference in answers[-1].references:
            assert reference.text in (workspace.root / reference.path).read_text()
    assert "oldest passages were dropped" in "".join(n for a in answers[1:] for n in a.notices)
    assert claude.requests[-1].text.count("What is this?") == 9


async def test_an_attachment_outlasts_what_can_be_read_again(claude, workspace):
    answer = await workspace.ask(attachments=[Attached("stdin", "the disk is full")])
    claude.script(Failure(400, "prompt is too long"))
    answer = await workspace.ask("Shorter, please", after=answer)
    assert "oldest passages were dropped" in "".join(answer.notices)
    assert "the disk is full" in str(claude.requests[-1].results)


async def test_notices_stand_inside_the_results(claude, workspace):
    write(workspace.root, {"long.txt": "A line of text.\n" * 5000})
    await workspace.start(maxToolRounds=1)
    claude.script(Reply(Tool("read", path="long.txt")))
    await workspace.ask()
    (result,) = claude.requests[1].body["messages"][-1]["content"]
    assert "cut short" in json.dumps(result)
    assert "No tool calls are left" in json.dumps(result)


async def test_an_empty_reply_is_asked_once_to_continue(claude, workspace):
    claude.script(Reply(Tool("grep", pattern="retry")), Reply())
    assert (await workspace.ask()).references
    assert "Please continue" in claude.requests[2].text


async def test_refused_thinking_is_left_out_from_then_on(claude, workspace):
    first = await workspace.ask()
    claude.script(Failure(400, "messages.1.content.0: Invalid `signature` in `thinking` block"))
    second = await workspace.ask("Who delivers?", after=first)
    await workspace.ask("And the backoff?", after=second)
    assert [request.text.count("Let me think") for request in claude.requests] == [0, 1, 0, 1]


async def test_a_failure_after_a_tool_round_keeps_the_round(claude, workspace):
    claude.script(Reply(Tool("read", path="mail.py")), Failure(402, "No credit."))
    answer = await workspace.ask(paths=["jobs"])
    assert (answer.status, len(answer.steps)) == ("partial", 1)
    claude.script(Reply(Text("Posted.", cite="letter.post()")))
    assert (await workspace.ask("Go on", after=answer)).references[0].path == "mail.py"


def test_a_dry_run_shows_the_request_and_sends_nothing(claude, root):
    harbour(root)
    asked = "ask", "beacon?", "--model", "claude-opus-5-5"
    shown = footnote(*asked, "--dry-run", cwd=root).stdout
    assert "def beacon_0" in shown
    assert "Nothing was sent. claude-opus-5-5 would get about" in shown
    preview = footnote_json(*asked, "--dry-run", cwd=root)
    assert not claude.requests
    answer = footnote_json(*asked, cwd=root)
    assert claude.requests[0].body == preview["request"] | {"stream": True}
    assert preview["usage"]["costUsd"] == pytest.approx(answer["usage"]["costUsd"], rel=0.3)
    footnote("ask", "other?", cwd=root)
    follow_up = footnote("ask", "keel?", "--conversation", answer["conversation"][:6], cwd=root)
    assert "for the conversation" in follow_up.stdout
    assert "beacon?" in claude.requests[-1].text


@pytest.mark.parametrize("is_direct", [False, True])
def test_a_low_count_casts_doubt_only_on_a_gateway(is_direct):
    """A row of dashes is a token or two."""
    result = {"type": "search_result", "content": [{"type": "text", "text": "-" * 9000}]}
    request = {"model": "claude-x", "system": [], "tools": [], "messages": [{"content": [result]}]}
    start = {"id": "msg_1", "model": "claude-x", "usage": {"input_tokens": 300}}
    assert Reading(request, start, None, is_direct).is_in_doubt != is_direct
