"""An answer in the panel: how it reads, and where its footnotes lead."""

import re

from playwright.sync_api import expect

from support.claude import Pause, Reply, Text, Tool
from support.files import write
from support.shop import BACKOFF, DESCRIBE, FETCH

DOUBLES = Text("The wait doubles", cite="2**attempt")
LONG_LIST = "".join(f"{n}. One more point to make about this code.\n" for n in range(1, 60))

CONTRAST = """node => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    const paint = (colour) => {
        canvas.fillStyle = colour;
        canvas.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((value) =>
            value < 11 ? value / 3295 : ((value / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const style = getComputedStyle(node);
    paint(style.getPropertyValue("--vscode-sideBar-background"));
    const [behind, text] = [paint(style.backgroundColor), paint(style.color)];
    return Math.max(behind / text, text / behind);
}"""


def test_an_answer_streams_and_its_footnote_selects_the_cited_lines(editor, claude):
    pause = Pause()
    ending = "\n\n```python\nfor n in range(3): pass\n```"
    rest = Reply(DOUBLES, " each time, ", pause, "up to four seconds.", ending)
    claude.script(Reply(Tool("grep", pattern="attempt"), Tool("read", path="no.py")), rest)
    editor.ask_about("retry.py", 10, "How long does it wait?", "streaming")
    expect(editor.answer.locator(".markdown")).to_contain_text(re.compile("doubles\u20601 each"))
    expect(editor.answer.locator(".steps li")).to_contain_text(["attempt", "no.py: failed"])
    pause.release.set()
    expect(editor.answer.locator(".fence .hljs-keyword").first).to_have_text("for")
    expect(editor.answer.locator(".usage")).to_contain_text("84 out")

    editor.marker(1).hover()
    expect(editor.panel.get_by_role("tooltip")).to_contain_text("return 2**attempt")
    editor.marker(1).click()
    editor.expect_selected("limits.py", 30, BACKOFF)
    editor.answer.locator(".anchor").click()
    editor.expect_selected("retry.py", 8, FETCH)


def test_a_citation_of_a_whole_row_is_marked_in_that_row(editor, claude):
    claude.script(
        Reply(
            "| Function | Job |\n|---|---|\n",
            Text("| `backoff_seconds` | Doubles the wait |\n", cite="2**attempt"),
            Text("| `describe_failure` | Words an error |", cite="failed: {error}"),
            "\n\nThat is all.",
        )
    )
    editor.ask("What do backoff_seconds and describe_failure do?")
    rows = editor.answer.locator("tbody tr")
    expect(rows.locator(".marker")).to_have_text(["1", "2"])
    rows.last.locator(".marker").press("Enter")
    editor.expect_selected("retry.py", 17, DESCRIBE)


def test_what_was_sent_and_a_streaming_footnote_follow_their_code(editor, claude):
    pause = Pause()
    claude.script(Reply(DOUBLES, ". Also", pause, "."))
    editor.ask_about("retry.py", 10, "What is the backoff?", "streaming")
    expect(editor.marker(1)).to_be_visible()
    editor.insert_above("limits.py", 5)
    editor.marker(1).click()
    editor.expect_selected("limits.py", 35, BACKOFF)
    pause.release.set()
    expect(editor.answer.locator(".references")).to_contain_text("limits.py:35-36")

    editor.open("ceiling.py", 1)
    editor.answer.locator(".sent summary").click()
    editor.answer.locator(".sent .location", has_text="limits.py:30-31").click()
    editor.expect_selected("limits.py", 35, BACKOFF)


def test_edited_code_is_opened_and_deleted_code_is_shown_as_it_was_cited(editor, claude):
    claude.script(Reply(Text("It words an error.", cite="failed: {error}")), Reply("Now longer."))
    editor.ask_about("retry.py", 18, "What does it say?")
    editor.open("retry.py", 18)
    editor.page.keyboard.press("End")
    editor.page.keyboard.insert_text(" * 2")
    badge = editor.answer.locator(".references .badge")
    expect(badge).to_have_text("changed")
    assert badge.evaluate(CONTRAST) >= 4.5
    editor.marker(1).click()
    editor.expect_selected("retry.py", 17, f"{DESCRIBE} * 2")
    editor.ask("And what does describe_failure say now?")
    assert "It words an error." in claude.requests[-1].text
    assert '{error}" * 2' in claude.requests[-1].text

    editor.open("retry.py", 17)
    for _ in range(2):
        editor.page.keyboard.press("Control+Shift+K")
    expect(editor.turns.first.locator(".badge")).to_have_text("gone")
    editor.turns.first.locator(".marker").click()
    expect(editor.tab).to_contain_text("retry (as cited).py")
    expect(editor.code).to_contain_text("describe_failure")


def test_the_end_of_a_long_answer_is_in_view_and_the_keyboard_reaches_it_all(editor, claude):
    wide = Text("It has a wide line.\n\n", cite="from limits import")
    claude.script(Reply(wide, LONG_LIST, stop="max_tokens"), Reply("Briefly."))
    editor.ask_about("retry.py", 5, "Tell me everything.", "partial")
    expect(editor.answer.locator(".note.warning")).to_be_in_viewport(ratio=1)
    expect(editor.answer.get_by_role("button", name="footnote.maxAnswerTokens")).to_be_visible()

    editor.marker(1).focus()
    excerpt = editor.panel.get_by_role("tooltip").locator(".excerpt")
    assert excerpt.evaluate("code => code.scrollWidth <= code.clientWidth")
    expect(editor.answer.locator("h2")).to_be_in_viewport()
    for _ in range(12):
        editor.box.press("PageDown")
    expect(editor.answer.locator(".markdown li").last).to_be_in_viewport()

    with editor.answering():
        editor.retry.press("Enter")
    expect(editor.box).to_be_focused()


def test_an_answer_is_copied_with_permalinks(editor, claude):
    claude.script(Reply(DOUBLES, "."))
    editor.ask("What does backoff_seconds do?")
    editor.answer.get_by_role("button", name="Copy as Markdown").click()
    copied = editor.copied("The wait doubles[^1].")
    assert re.search(r"https://github.com/example/shop/blob/\w{40}/limits.py#L30-L31", copied)


def test_hostile_text_is_shown_as_text(editor, claude, project):
    pieces = [
        "<b>bold</b><img src=x onerror=document.body.remove()>",
        "![image](missing.png)",
        "[run](command:workbench.action.files.newUntitledFile)",
        "<command:workbench.action.files.newUntitledFile>",
    ]
    hostile = " ".join(pieces)
    write(project, {"<i>odd.py": f"def odd():\n    return '{hostile}'\n"})
    claude.script(
        Reply(Text(f"{hostile} nowhere.py:12", cite="onerror"), f"\n\n```\n{hostile}\n```")
    )
    editor.ask_about("<i>odd.py", 1, hostile)
    editor.answer.locator(".references").get_by_role("button", name="Show the code").click()
    for part in (".question", ".markdown p", ".fence", ".excerpt"):
        expect(editor.answer.locator(part)).to_contain_text(hostile)
    expect(editor.answer.locator("img, b, i, a:not(.marker)")).to_have_count(0)
    expect(editor.answer.locator(".marker")).to_have_count(1)

    editor.open("<i>odd.py", 1)
    editor.run("Show or Focus Hover")
    expect(editor.hover).to_contain_text("<b>bold</b>")
    expect(editor.hover.locator("img, b, a[data-href*=newUntitledFile]")).to_have_count(0)

    # The server has made that answer safe already. The panel must not depend on it.
    lists = ("references", "passages", "steps", "notices", "chips")
    raw = {"id": "raw", "question": "?", "status": "complete", "markdown": f"{hostile} [^7]"}
    editor.box.evaluate(
        "(_, data) => dispatchEvent(new MessageEvent('message', {data}))",
        {"type": "turns", "turns": [raw | {name: [] for name in lists}]},
    )
    expect(editor.answer.locator(".markdown")).to_have_text(f"{hostile} [^7]")
    expect(editor.answer.locator("img, b, a")).to_have_count(0)
    write(project, {"<i>odd.py": ""})
