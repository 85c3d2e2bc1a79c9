"""Answers at the code."""

from playwright.sync_api import expect

from support.claude import Failure, Pause, Reply, Text, Tool
from support.shop import BACKOFF, CEILING

EXPLAIN = "Footnote: Explain in a Hover"


def show_hover(editor, name, line):
    editor.open(name, line)
    editor.run("Show or Focus Hover")


def test_a_hover_shows_what_fits_and_its_links_select_all_the_cited_lines(editor, claude):
    points = "".join(f"- Point {n} of many that could be made here.\n" for n in range(60))
    claude.script(
        Reply(Tool("read", path="ceiling.py")),
        Reply(
            "## Retrying\n\n- ",
            Text("It backs off", cite="2**attempt"),
            ", and ",
            Text("has a ceiling.\n", cite=CEILING),
            points,
        ),
    )
    editor.open("retry.py", 7)
    for _ in range(8):
        editor.page.keyboard.press("Shift+ArrowDown")
    editor.run(EXPLAIN)
    expect(editor.hover).to_contain_text("Point 20 of many")
    editor.expect_at("retry.py", 8)
    editor.hover.get_by_text("limits.py:30-31").click()
    editor.expect_selected("limits.py", 30, BACKOFF)

    show_hover(editor, "retry.py", 8)
    editor.hover.get_by_text("ceiling.py:1").click()
    editor.expect_selected("ceiling.py", 1, CEILING)
    show_hover(editor, "retry.py", 8)
    editor.hover.get_by_text("Open the conversation").click()
    expect(editor.answer).to_contain_text("Point 59 of many")


def test_the_stop_command_ends_an_explanation_and_the_last_whole_one_stays(editor, claude):
    pause = Pause()
    claude.script(Reply("It doubles."), Reply("Half a ", pause, "thought."))
    editor.ask_about("limits.py", 31, "Is this exponential?")
    editor.open("limits.py", 31)
    editor.run(EXPLAIN)
    expect(editor.toast("explaining")).to_be_visible()
    assert pause.reached.wait(60)
    editor.run("Footnote: Stop the Answer")
    expect(editor.toast("explaining")).to_have_count(0)
    assert claude.hung_up.wait(60)
    show_hover(editor, "limits.py", 30)
    expect(editor.hover).to_contain_text("It doubles.")


def test_a_refused_key_offers_the_next_steps(editor, claude):
    claude.script(Failure(401), Reply("It words an error."))
    editor.open("retry.py", 18)
    editor.run(EXPLAIN)
    toast = editor.toast("401")
    expect(toast.get_by_role("button", name="Set an API Key")).to_be_visible()
    expect(toast).not_to_contain_text("ANTHROPIC_")
    toast.get_by_role("button", name="Retry").click()
    expect(editor.hover).to_contain_text("It words an error.")
