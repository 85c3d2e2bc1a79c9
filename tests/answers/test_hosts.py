"""Every host and gateway gives the same answers, through the SDK's own client for it."""

import socket

import pytest

from footnote.answers import exchange
from footnote.base.errors import FootnoteError
from support.claude import KEY, Claude, Failure, Pause, Reply, Text, Tool
from support.files import write
from support.hosts import OFFLINE, Aws, Bedrock, Dropping, Foundry, Vertex
from support.programs import footnote, footnote_json

LONG = "".join(
    f"def retry_{n}(job):\n    return backoff(job, {n}) or job.fail()\n\n" for n in range(300)
)


@pytest.fixture
def serve(monkeypatch, home, request):
    def serve(stand_in):
        stand_in.__enter__()
        request.addfinalizer(lambda: stand_in.__exit__(None, None, None))
        if isinstance(stand_in, Vertex):
            stand_in.login(home / "google.json")
        for name, value in stand_in.env.items():
            monkeypatch.setenv(name, value)
        return stand_in

    return serve


@pytest.mark.parametrize("kind", [Claude, Bedrock, Vertex, Foundry, Aws])
async def test_each_host_asks_cites_uses_tools_and_follows_up(serve, workspace, kind):
    host = serve(kind())
    host.script(Reply(Tool("read", path="mail.py")), Reply(Text("Posted.", cite="letter.post()")))
    answer = await workspace.ask(paths=["jobs"])
    assert (answer.status, answer.markdown) == ("complete", "Posted.[^1]")
    assert answer.references[0].path == "mail.py"
    again = await workspace.ask("And the backoff?", after=answer)
    assert again.references
    assert again.usage.cache_read_tokens > again.usage.cache_write_tokens
    assert again.total_cost_usd == pytest.approx(answer.usage.cost_usd + again.usage.cost_usd)
    expected = "eu.anthropic." * (kind is Bedrock) + "claude-sonnet-5-5"
    assert {request.body["model"] for request in host.requests} == {expected}
    host.script(Failure(403, "Ask your administrator."))
    with pytest.raises(FootnoteError, match="Ask your administrator"):
        await workspace.ask()


@pytest.mark.parametrize(
    ("provider", "variable"),
    [
        ("bedrock", "AWS_REGION"),
        ("vertex", "CLOUD_ML_REGION"),
        ("foundry", "ANTHROPIC_FOUNDRY_API_KEY"),
        ("aws", "AWS_REGION"),
    ],
)
async def test_a_host_that_is_not_set_up_names_its_variables(
    workspace, monkeypatch, provider, variable
):
    for name, value in OFFLINE.items():
        monkeypatch.setenv(name, value)
    await workspace.start(provider=provider)
    with pytest.raises(FootnoteError, match=variable):
        await workspace.ask()


def test_another_tools_variables_bring_advice_and_choose_nothing(root):
    write(root, {"a.py": "beacon = 1\n"})
    env = {"CLAUDE_CODE_USE_BEDROCK": "1"}
    assert "FOOTNOTE_PROVIDER=bedrock" in footnote("status", cwd=root, env=env).stdout
    assert footnote_json("ask", "beacon?", cwd=root, env=env)["model"] is None


async def test_a_gateway_gets_its_headers_and_path(serve, workspace):
    class Gateway(Claude):
        def lets_in(self, headers):
            return (headers["x-api-key"], headers["anthropic-workspace-id"]) == (KEY, "wrkspc_1")

    gateway = serve(Gateway())
    await workspace.start(anthropicBaseUrl=f"{gateway.url}/v1/", anthropicWorkspaceId="wrkspc_1")
    assert (await workspace.ask()).references


@pytest.mark.parametrize(
    ("model", "sent"),
    [
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", None),
        ("claude-sonnet-4-5@20250929", None),
        ("claude-opus-4-6", {"effort": "high"}),
        ("claude-opus-5-5", {"effort": "xhigh"}),
    ],
)
async def test_a_model_gets_an_effort_that_it_takes(claude, workspace, model, sent):
    await workspace.start(effort="xhigh")
    assert (await workspace.ask(model=model)).model == model
    assert [request.body.get("output_config") for request in claude.requests] == [sent]


@pytest.mark.parametrize(
    ("said", "is_mended"),
    [
        ("output_config: Extra inputs are not permitted", lambda r: "output_config" not in r.body),
        ("cache_control is not supported", lambda r: "cache_control" not in str(r.body)),
        ("Unknown content block: search_result", lambda r: not r.results),
        ("cannot unmarshal string into field messages.content.source", lambda r: not r.results),
    ],
)
async def test_what_an_endpoint_refuses_is_left_out_from_then_on(
    claude, workspace, said, is_mended
):
    claude.script(Failure(400, said))
    assert (await workspace.ask()).status == "complete"
    await workspace.start()
    await workspace.ask()
    assert [is_mended(request) for request in claude.requests] == [False, True, True]


@pytest.mark.parametrize(
    ("identity", "files"),
    [
        ({"id": "chatcmpl-1", "model": "small.gguf"}, {}),
        ({"id": "chatcmpl-1"}, {}),
        ({}, {"long.py": LONG}),
    ],
)
async def test_an_answer_written_without_the_code_is_never_shown(serve, workspace, identity, files):
    endpoint = serve(Dropping(**identity))
    write(workspace.root, files)
    answer = await workspace.ask("Why?", next(iter(files), "mail.py"))
    assert workspace.streamed == answer.markdown == "Read[^1]."
    assert answer.references[0].text == answer.passages[0].text
    assert (answer.usage.cost_usd is None) == ("model" in identity)
    await workspace.start()
    assert (await workspace.ask("And who delivers?", after=answer)).status == "complete"
    assert [bool(request.results) for request in endpoint.requests] == [True, False, False]


async def test_results_that_are_dropped_from_tools_alone_are_noticed(serve, workspace):
    endpoint = serve(Dropping(only_from_tools=True))
    write(workspace.root, {"long.py": LONG})
    endpoint.script(Reply(Tool("read", path="long.py")))
    assert (await workspace.ask(paths=["jobs"])).markdown == "Read[^1]."
    assert "2     return backoff(job, 0)" in endpoint.requests[-1].text


async def test_a_request_that_was_cut_down_to_a_small_window_is_an_error(serve, workspace):
    usage = {"input_tokens": 2048, "output_tokens": 1}
    serve(Dropping(id="chatcmpl-1", model="small.gguf", usage=usage))
    write(workspace.root, {"long.py": LONG})
    with pytest.raises(FootnoteError, match=r"read only 2,048 tokens.*larger context"):
        await workspace.ask("Why?", "long.py")
    assert not workspace.streamed


async def test_plain_citations_are_checked_as_strictly(serve, workspace):
    endpoint = serve(Dropping(id="chatcmpl-1", model="small.gguf"))
    pieces = ["It posts [", "1:2", "], not [1:99], [77], `a [1]` or b[1].\n```\n[1]\n```\n"]
    endpoint.script(Reply("Invented."), Reply(Text(pieces)))
    answer = await workspace.ask("Why?", "mail.py")
    assert answer.markdown.count("[^") == 1
    assert answer.markdown.startswith("It posts[^1], not \\[1:99]")
    assert [(r.path, r.text) for r in answer.references] == [
        ("mail.py", "    return letter.post()")
    ]


async def test_silence_is_told_and_then_fails(claude, workspace, monkeypatch):
    monkeypatch.setattr(exchange, "TICK_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        await workspace.start(anthropicBaseUrl=url, silenceSeconds=1.5)
        with pytest.raises(FootnoteError, match=r"did not reply in time.*ANTHROPIC_BASE_URL"):
            await workspace.ask()
    assert any(event.kind == "waiting" for event in workspace.events)
    await workspace.start(silenceSeconds=3)
    claude.script(Reply(Text(["Half ", Pause()])))
    answer = await workspace.ask()
    assert (answer.status, answer.markdown.strip()) == ("partial", "Half")
