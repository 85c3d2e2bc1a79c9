"""Tools see the code as it is now, and whatever is left out is said to be, to both readers."""

import json

import pytest

from support.claude import Reply, Tool, result_text
from support.files import write


def tool_results(request):
    blocks = request.body["messages"][-1]["content"]
    return [json.dumps(block["content"]) for block in blocks if block["type"] == "tool_result"]


def test_each_tool_sees_what_was_saved_during_the_question(start, root, claude):
    front = start(write(root, {"a.py": "def beacon(): ...\n", "b.py": "beacon()\n"}))
    calls = [
        Tool("grep", pattern="flare"),
        Tool("references", name="beacon"),
        Tool("definition", name="beacon"),
        Tool("search", query="beacon flare"),
        Tool("read", path="a.py"),
        Tool("read", path="new.py"),
        Tool("files", pattern="*.py"),
    ]

    def save_first(request):
        saved = {"a.py": "\ndef beacon(): flare()\n", "b.py": "beacon(flare)\n"}
        write(root, saved | {"new.py": "flare = 1\n", "flare.py": ""})
        return Reply(*calls)

    claude.script(save_first)
    answer = front.ask("beacon?")
    assert [step["failed"] for step in answer["steps"]] == [False] * len(calls)
    assert ["flare" in result for result in tool_results(claude.requests[1])] == [True] * len(calls)


def test_a_long_selection_sends_what_fits_and_an_outline(start, root, claude):
    text = "".join(f"def step_{n}():\n    return '{'word ' * 30}'\n\n" for n in range(500))
    answer = start(write(root, {"app.py": text})).ask("any bugs?", "app.py")
    first = answer["passages"][0]
    assert first["startLine"] == 1
    assert text.startswith(first["text"])
    (notice,) = (notice for notice in answer["notices"] if "too long" in notice)
    assert "-1500 of app.py" in notice
    assert notice in claude.requests[0].text
    assert "601-602 step_200" in claude.requests[0].text
    assert sum(len(result_text(result)) for result in claude.requests[0].results) <= 32_000


@pytest.mark.parametrize("lines", [(61, 61), (59, 62)])
def test_a_very_long_line_is_sent_in_part(start, root, claude, lines):
    long = "TABLE = [" + "12, " * 12_000 + "]"
    front = start(write(root, {"a.py": "x = 1\n" * 60 + long + "\ny = 2\n"}))
    answer = front.ask("why?", "a.py", lines)
    assert long[:20_000] in claude.requests[0].text
    (notice,) = (notice for notice in answer["notices"] if "the end of line 61" in notice)
    assert notice in claude.requests[0].text
    assert {reference["state"] for reference in answer["references"]} == {"current"}


@pytest.mark.parametrize("count", [3, 4, 40])
def test_a_sample_of_the_callers_is_called_one(start, root, claude, count):
    files = {
        f"use{n}.py": f"from a import beacon\ndef f{n}():\n    beacon()\n" for n in range(count)
    }
    answer = start(write(root, files | {"a.py": "def beacon(): ...\n"})).ask("who?", "a.py")
    is_told = "only a sample" in "".join(answer["notices"])
    assert is_told == ("only a sample" in claude.requests[0].text) == (count > 3)


def test_withheld_and_skipped_files_are_named_but_never_private_ones(start, root, claude):
    files = {
        "infra/variables.tf": 'variable "protect" { default = false }\n',
        "infra/prod.tfvars": "protect = true\n",
        "infra/table.js": "var a=1;" * 5000,
        "infra/acme.tfvars": "",
        "acme/notes.md": "protect\n",
        ".footnoteignore": "acme*\n",
    }
    claude.script(
        Reply(
            Tool("read", path="infra/prod.tfvars"),
            Tool("files", pattern="infra"),
            Tool("files", pattern="**/*.{tf,tfvars}"),
            Tool("grep", pattern="protect = true"),
            Tool("files"),
        ),
        Reply(Tool("read", path="acme/notes.md"), Tool("read", path="acme/other.md")),
    )
    answer = start(write(root, files)).ask("is protect on?")
    first, second, third = claude.requests
    read, *others = tool_results(second)
    assert "infra/prod.tfvars exists, but is withheld: credential files" in read
    for told in (first.text, *others):
        assert "infra/prod.tfvars (withheld: credential files)" in told
    assert "infra/table.js (skipped: minified" in others[2]
    assert "infra/variables.tf (1 line, 39 bytes)" in others[0]
    assert "acme" not in second.text
    exists, missing = tool_results(third)
    assert exists.replace("notes", "other") == missing
    assert "infra/prod.tfvars exists, but is withheld" in answer["notices"][0]
    assert "were not searched" in answer["steps"][3]["notices"][0]
