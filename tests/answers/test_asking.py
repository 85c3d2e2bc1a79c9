"""A question, from the request that is sent to the references that come back."""

from dataclasses import replace

import pytest

from footnote.answers.prompt import PromptContextGenerator
from footnote.answers.references import ReferenceBuilder
from footnote.engine import Place, Question
from footnote.evidence.document import Document
from footnote.evidence.origin import Team
from support.claude import Reply, Text, Tool, result_text
from support.history import stored_records

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def lines_of(workspace, place):
    lines = (workspace.root / place.path).read_text().split("\n")
    return "\n".join(lines[place.start_line - 1 : place.end_line])


def results_of(request):
    return [b for b in request.body["messages"][-1]["content"] if b["type"] == "tool_result"]


async def test_citations_become_true_references(claude, workspace):
    claude.script(
        Reply(Text("It waits.", cite="time.sleep"), " ", Text("Once.", cite="time.sleep"))
    )
    answer = await workspace.ask()
    assert (answer.status, answer.markdown) == ("complete", "It waits.[^1] Once.[^1]")
    (reference,) = answer.references
    assert reference.text == lines_of(workspace, reference)
    assert "time.sleep" in reference.text
    assert reference.end_line - reference.start_line < 8
    assert (reference.uri, reference.state) == (workspace.uri("jobs/retry.py"), "current")
    assert (answer.model, answer.usage.output_tokens) == ("claude-sonnet-5-5", 42)
    assert workspace.streamed == answer.markdown
    kinds = [event.kind for event in workspace.events]
    assert kinds[0] == "passages"
    assert workspace.events[kinds.index("reference") + 1].text == "[^1]"


async def test_the_first_request_carries_exactly_the_context(claude, workspace):
    answer = await workspace.ask("Who delivers mail?", "jobs/retry.py", 5, 10)
    place = Place(workspace.uri("jobs/retry.py"), 5, 10)
    context = await workspace.engine.context(Question("Who delivers mail?", place))
    (request,) = claude.requests
    sent = [(result["source"], result_text(result)) for result in request.results]
    assert sent == [(passage.path, passage.text) for passage in context.passages] != []
    assert answer.passages == context.passages
    assert '"This code" is jobs/retry.py:5-10' in request.text
    assert request.usage["input_tokens"] == 0 < request.usage["cache_creation_input_tokens"]
    assert request.body["output_config"] == {"effort": "medium"}


@pytest.mark.parametrize(
    "wrong",
    [
        {"search_result_index": 99},
        {"search_result_index": -1},
        {"search_result_index": "0"},
        {"end_block_index": 99},
        {"end_block_index": 0},
        {"cited_text": "never sent"},
        {"type": "char_location"},
    ],
)
async def test_an_invented_citation_is_no_footnote(claude, workspace, wrong):
    citation = {"type": "search_result_location", "search_result_index": 0, "cited_text": ""}
    citation |= {"start_block_index": 0, "end_block_index": 1}
    claude.script(Reply(Text("So.", cite=citation | wrong)))
    answer = await workspace.ask()
    assert (answer.markdown, answer.references) == ("So.", ())
    assert (await workspace.ask(after=answer)).status == "complete"


async def test_a_place_in_prose_is_linked_only_if_it_was_sent(claude, workspace):
    claude.script(Reply("See jobs/retry.py:7-8, not jobs/retry.py:99 or nowhere.py:12."))
    answer = await workspace.ask("Why?", "jobs/retry.py")
    assert answer.markdown == "See jobs/retry.py:7-8[^1], not jobs/retry.py:99 or nowhere.py:12."
    assert [r.text for r in answer.references] == ["        if job():\n            return True"]


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("see `a/config.ts", "a/config.ts"),
        ("(./b/config.ts", "b/config.ts"),
        ("config.ts", None),
        ("in only_one.py", "src/only_one.py"),
        ("one.py", None),
        ("other/src/only_one.py", None),
        ("see my docs/é é.md", "my docs/é é.md"),
        ("main.py", None),
        ("at ", None),
    ],
)
def test_which_file_a_mention_names(before, expected):
    generator = PromptContextGenerator()
    paths = [
        "a/config.ts",
        "b/config.ts",
        "src/only_one.py",
        "my docs/é é.md",
        "main.py",
        "main.py",
    ]
    documents = [Document(f"file:///{root}/{path}", path, "x\n") for root, path in enumerate(paths)]
    generator.search_results(document.passage(1, 1) for document in documents)
    reference = ReferenceBuilder(generator.metadata, lambda new: None).mention(before, 1, 1)
    assert (reference and reference.path) == expected


def test_blocks_are_short_and_never_blank_and_a_permalink_follows_the_lines():
    text = "\n" * 12 + "".join(f"line {n}\n" + "\n" * (n % 5) ** 2 for n in range(30)) + "a\n" * 20
    passage = Document("", "a.py", text).passage(1, 999)
    link = "https://gitlab.example/a/-/blob/f00/a.py"
    generator = PromptContextGenerator()
    published = replace(passage, uri=f"{link}#L1-9", origin=Team("a", "f00"))
    (result,) = generator.search_results([published])
    builder = ReferenceBuilder(generator.metadata, lambda new: None)
    for index, block in enumerate(result["content"]):
        citation = {"type": "search_result_location", "search_result_index": 0}
        found = builder.citation(
            citation | {"start_block_index": index, "end_block_index": index + 1}
        )
        assert len(block["text"].removesuffix("\n").split("\n")) <= 8
        assert found.text == block["text"].strip()
        assert found.text == "\n".join(text.split("\n")[found.start_line - 1 : found.end_line])
        assert found.uri == f"{link}#L{found.start_line}-{found.end_line}"
    assert result_text(result).split() == text.split()


async def test_without_credentials_the_passages_are_the_answer(workspace):
    answer = await workspace.ask()
    assert (answer.status, answer.model) == ("complete", None)
    assert "Claude was not asked" in answer.markdown
    assert "ANTHROPIC_API_KEY" in answer.markdown
    assert [r.text for r in answer.references] == [p.text for p in answer.passages] != []
    assert workspace.stored(answer.id) == answer


async def test_other_credentials_of_the_sdk_are_used(claude, workspace, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", claude.env["ANTHROPIC_API_KEY"])
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert (await workspace.ask()).model
    assert workspace.engine.assistant.credentials() == "auth token"


async def test_a_credential_in_the_question_is_neither_sent_nor_stored(claude, workspace, home):
    await workspace.ask(f"Why is {TOKEN} refused by retry?")
    await workspace.stop()
    assert "refused by retry" in claude.requests[0].text
    assert TOKEN not in claude.requests[0].text
    assert b"refused by retry" in stored_records()
    assert TOKEN.encode() not in stored_records()
    assert not [f for f in home.rglob("*") if f.is_file() and TOKEN.encode() in f.read_bytes()]


@pytest.mark.parametrize(
    ("call", "summary"),
    [
        (Tool("search", query="deliver a letter"), 'Search for "deliver a letter"'),
        (Tool("grep", pattern=r"letter\.post"), r"Grep for letter\.post"),
        (Tool("read", path="mail.py", start_line=2, end_line=2), "Read mail.py:2-2"),
        (Tool("definition", name="deliver"), "Find the definition of deliver"),
        (Tool("references", name="post"), "Find references to post"),
    ],
)
async def test_what_a_tool_finds_can_be_cited(claude, workspace, call, summary):
    claude.script(Reply("Looking.", call), Reply(Text("Posted.", cite="letter.post()")))
    answer = await workspace.ask()
    assert "letter.post()" in str(results_of(claude.requests[1]))
    assert answer.markdown == "Looking.\n\nPosted.[^1]"
    assert answer.references[0].text == lines_of(workspace, answer.references[0])
    assert answer.references[0].path == "mail.py"
    assert [e.step.summary for e in workspace.events if e.step] == [summary]
    assert answer.usage.output_tokens == 84


async def test_bad_tool_calls_get_errors_and_the_answer_goes_on(claude, workspace):
    await workspace.start()
    await workspace.save({".env": "PLANTED=1\n", "../outside.py": "PLANTED = 1\n"})
    calls = [Tool("read", path=p) for p in (".env", "../outside.py", str(workspace.root / ".env"))]
    calls += [Tool("grep", pattern="("), Tool("search"), Tool("read", path=[]), Tool("write")]
    claude.script(Reply(*calls, Tool("grep", pattern="PLANTE[D]")))
    answer = await workspace.ask()
    assert answer.status == "complete"
    errors = [result.get("is_error", False) for result in results_of(claude.requests[1])]
    assert errors == [step.failed for step in answer.steps] == [True] * len(calls) + [False]
    assert len(answer.notices) == len(calls)
    assert "PLANTED" not in claude.requests[1].text


@pytest.mark.parametrize(
    ("settings", "requests"),
    [({"maxToolRounds": 2}, 3), ({"maxToolRounds": 0}, 1), ({"contextCharacters": 100}, 3)],
)
async def test_at_a_bound_claude_answers_with_what_it_has(claude, workspace, settings, requests):
    def look_while_allowed(request):
        must_answer = "tool_choice" in request.body or "No tool calls are left" in request.text
        return Reply("Enough." if must_answer else Tool("read", path="jobs/retry.py"))

    claude.default = look_while_allowed
    await workspace.start(**settings)
    answer = await workspace.ask()
    assert (answer.status, answer.markdown) == ("complete", "Enough.")
    assert len(claude.requests) == requests


async def test_tools_keep_to_the_folders_that_were_asked_about(claude, workspace):
    claude.script(Reply(Tool("grep", pattern="def ")))
    answer = await workspace.ask(paths=["jobs"])
    assert {passage.path for passage in answer.passages} == {"jobs/retry.py"}
