"""Hovers, code actions and pages: all that an editor gets with no plugin."""

import json
import os
import stat
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from footnote.answers.model import Answer, Reference
from footnote.base.uris import to_path
from footnote.lsp import render
from footnote.lsp.actions import question_in
from support.claude import Cut, Failure, Reply, Text
from support.files import write
from support.lsp import BACKOFF, RETRY, UNSUPPORTED, Editor, ServerError, at, position, uri

OPENERS = ["#", "//", "///", "//!", "--", ";;", "%", "'", '"', "!", "REM", "dnl", "*", "..", "#'"]
HOSTILE = "<img src=x> ![i](http://e.test/i) [c](command:quit) https://e.test \x1b[31m `"


def actions(editor, file, line, width=0, **context):
    span = {"start": position(line - 1), "end": position(line - 1, width)}
    params = {"textDocument": {"uri": uri(file)}, "range": span}
    found = editor.request(
        "textDocument/codeAction", params | {"context": {"diagnostics": []} | context}
    )
    return {action["title"]: action for action in found}


def run(editor, action):
    params = {"command": action["command"], "arguments": action["arguments"]}
    return editor.request("workspace/executeCommand", params)


def shown(editor):
    return to_path(editor.params_of("window/showDocument")[-1]["uri"])


@pytest.mark.parametrize(
    "line",
    [
        *(f"{opener} ?? why" for opener in OPENERS),
        "    #?? why  ",
        "x = a ?? b  // ?? why",
        "/* ?? why */",
        "<!-- ?? why -->",
        "(* ?? why *)",
        "{- ?? why -}",
        "{# ?? why #}",
        "{/* ?? why */}",
        "--[[ ?? why ]]",
        "<%# ?? why %>",
        '"""?? why"""',
        "?? why",
    ],
)
def test_a_question_in_any_comment_syntax(line):
    assert question_in(line) == "why"


@pytest.mark.parametrize(
    "line",
    [
        "a ?? b",
        "    ?? fallback",
        'x = "a" ?? b',
        "i-- ?? 0",
        "a ??= b",
        "# what??",
        "# ???",
        "# ??",
    ],
)
def test_an_operator_is_no_question(line):
    assert question_in(line) is None


def test_a_comment_asks_and_its_page_opens_references_and_follows_up(editor, project, claude):
    file = project / "retry.py"
    editor.open(file, RETRY.replace("    for", "    # ?? why is this retried\n    for"))
    assert list(actions(editor, file, 7, triggerKind=2)) == ["Ask Claude: why is this retried"]
    assert (
        actions(editor, file, 8, triggerKind=2) == actions(editor, file, 7, only=["source"]) == {}
    )

    claude.script(Reply(Text("It backs off.", cite="2**attempt")))
    answer = run(editor, actions(editor, file, 7, width=1)["Ask Claude: why is this retried"])
    assert (answer["anchor"]["startLine"], answer["anchor"]["endLine"]) == (6, 12)
    for width, is_cursor in [(1, True), (2, False)]:
        (about,) = actions(editor, file, 8, width)["Find related code"]["arguments"]
        assert (about["range"]["start"] == about["range"]["end"]) == is_cursor
    page = shown(editor)
    text = page.read_text(encoding="utf-8")
    assert text.startswith("# why is this retried") and "2**attempt" in text
    assert not page.is_relative_to(project)
    if os.name == "posix":
        assert [stat.S_IMODE(p.stat().st_mode) for p in (page, page.parent)] == [0o600, 0o700]

    editor.open(project / "backoff.py", "\n" * 3 + BACKOFF)
    editor.open(page, text + "?? and the limit\n")
    lines = text.split("\n")
    (opening,) = actions(editor, page, lines.index("It backs off.[^1]") + 1).values()
    run(editor, opening)
    jump = editor.params_of("window/showDocument")[-1]
    assert to_path(jump["uri"]) == project / "backoff.py"
    assert jump["selection"]["start"]["line"] + 1 == answer["references"][0]["startLine"] + 3

    again = run(editor, actions(editor, page, len(lines))["Ask Claude: and the limit"])
    assert again["conversation"] == answer["conversation"] and shown(editor) != page
    run(editor, actions(editor, file, 6)["Open the answer: why is this retried"])
    assert shown(editor) == page
    editor.command("deleteConversation", conversation=answer["conversation"])
    assert not list(page.parent.iterdir())


def test_related_code_needs_no_claude(editor, project, claude):
    found = run(editor, actions(editor, project / "retry.py", 8)["Find related code"])
    assert "backoff.py" in [passage["path"] for passage in found["passages"]]
    assert "def delay_for" in shown(editor).read_text(encoding="utf-8")
    assert not claude.requests


def test_an_editor_that_cannot_show_a_page_is_told_where_to_hover(project, claude):
    with Editor(project, replies={"window/showDocument": lambda _: UNSUPPORTED}) as editor:
        explain = actions(editor, project / "retry.py", 8)["Ask Claude to explain this code"]
        run(editor, explain)
        assert "Hover over retry.py:6" in editor.wait_for("window/showMessage")["message"]
        claude.script(Failure(401))
        with pytest.raises(ServerError) as raised:
            run(editor, explain)
        assert editor.messages[-1] == str(raised.value)


def test_hover_follows_the_code_across_edits_and_restarts(editor, project, claude):
    file = project / "retry.py"
    write(project, {".env": "A=1\n"})
    claude.script(Reply(Text("It backs off.", cite="2**attempt")))
    editor.command("ask", question="Why?", **at(file, 9))
    editor.close()
    write(project, {"retry.py": "\n\n" + RETRY, "backoff.py": BACKOFF.replace("2**", "3**")})
    capabilities = {"experimental": {"footnoteLinks": False}}
    with Editor(project, initialize={"capabilities": capabilities}) as editor:
        hover = editor.hover(file, 8)
        assert "It backs off." in hover and "changed" in hover and "file:" not in hover
        others = [(file, 6), (file, 9), (file, 999), (project / ".env", 1), (project / "no.py", 1)]
        assert [editor.hover(*place) for place in [*others, ("untitled:x", 1)]] == [None] * 6
    assert len(claude.requests) == 1


def live_parts(markdown):
    """What a renderer would fetch, run or link to."""
    parser = MarkdownIt("commonmark")
    parser.validateLink = lambda url: True
    blocks = parser.parse(markdown)
    tokens = blocks + [token for block in blocks for token in block.children or ()]
    kinds = ("link_open", "image", "html_inline", "html_block")
    return {token.attrs.get("href", token.type) for token in tokens if token.type in kinds}


@pytest.mark.parametrize("padding", [0, 1190, 5000])
def test_text_stays_text_however_a_hover_is_cut(padding):
    reference = Reference(1, "file:///a).py", HOSTILE, 1, 2, f"```\n{HOSTILE}")
    markdown = f"See[^1] {'x' * padding} `<b>\\[a](http://e.test)`\n\n```\n\n<b>\n```"
    answer = Answer("a", "c", HOSTILE, "partial", markdown, (reference,), error=HOSTILE)
    for text in (render.hover(answer, links=True), render.answer_page(answer)):
        assert live_parts(text) <= {"file:///a%29.py#L1-L2"} and "\x1b" not in text
    assert live_parts(render.hover(answer, links=False)) == set()
    assert len(render.hover(answer, links=True)) < 2000


@pytest.mark.parametrize(
    "markdown",
    [
        "## Steps\n\n" + "".join(f"- point {n} of `many[^1]` here[^1]\n" for n in range(99)),
        "## Steps\n\n" + "".join(f"point {n} of `many, <b> c` here[^1] " for n in range(99)),
        "| a | b |\n|---|---|\n" + "".join(f"| point {n} | of many[^1] |\n" for n in range(99)),
        "See[^1]\n\n```\n" + "".join(f"point {n} of <b> many here\n" for n in range(99)) + "```",
    ],
)
def test_a_long_hover_shows_as_much_as_fits(markdown):
    answer = Answer(
        "a", "c", "?", "complete", markdown, (Reference(1, "file:///a", "a", 1, 2, ""),)
    )
    hover = render.hover(answer, links=True)
    assert "point 25 " in hover and "point 98" not in hover and "…" in hover
    assert live_parts(hover) == {"file:///a#L1-L2"}


def test_hover_links_can_run_a_command_of_the_editors():
    reference = Reference(3, "untitled:x", "x", 1, 2, "")
    hover = render.hover(Answer("a", "c", "?", "complete", "So[^3]", (reference,)), links="my.open")
    arguments = [json.loads(unquote(x.removeprefix("command:my.open?"))) for x in live_parts(hover)]
    whole = {"conversation": "c", "id": "a"}
    assert sorted(arguments, key=str) == [[whole | {"number": 3}], [whole]]


def test_a_hover_is_on_the_definition_and_keeps_the_last_complete_answer(editor, project, claude):
    file = project / "retry.py"
    span = {"start": position(3), "end": position(9)}
    claude.script(Reply("Half ", Cut("drop")), Reply("Whole."), Reply("Less ", Cut("drop")))
    for expected in ("Half", "Whole.", "Whole."):
        editor.command("ask", question="Why?", uri=uri(file), range=span)
        assert expected in editor.hover(file, 6)
    assert editor.hover(file, 4) is None


def test_a_page_sets_no_editor_option():
    markdown = "vim: set textwidth=1 :\nLocal Variables:\nEnd:\nvim: set textwidth=1 :"
    page = render.answer_page(Answer("a", "c", "Why?", "complete", markdown))
    lines = page.removesuffix("\n").split("\n")
    assert "vim:" in page and "vim:" not in "".join(lines[:5] + lines[-5:])
    assert "Local Variables" not in page.rpartition("\n\f")[2]
