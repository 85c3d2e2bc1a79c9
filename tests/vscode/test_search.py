from playwright.sync_api import expect

from support.files import write
from support.shop import BACKOFF, DESCRIBE


def search(editor, query, first):
    editor.run("Footnote: Search Code")
    editor.page.get_by_placeholder("Describe the code").fill(query)
    expect(editor.rows.first).to_contain_text(first)


def top_line(editor):
    numbers = editor.page.locator(".editor-group-container .line-numbers")
    numbers.first.wait_for()
    return min(map(int, numbers.all_inner_texts()))


def test_enter_straight_after_typing_opens_the_new_result(editor):
    search(editor, "backoff_seconds", "limits.py")
    editor.input.fill("describe_failure")
    editor.input.press("Enter")
    editor.expect_selected("retry.py", 17, DESCRIBE)


def test_escape_after_quick_arrows_leaves_everything_as_it_was(editor):
    editor.open("ceiling.py", 1)
    editor.open("long.py", 201)
    before = editor.tabs.all_inner_texts(), top_line(editor)
    search(editor, "step_7", "step_7")
    editor.input.press("ArrowDown")
    expect(editor.tabs).to_have_count(len(before[0]) + 1)
    for key in [*["ArrowDown"] * 6, "Escape"]:
        editor.page.keyboard.press(key)
    expect(editor.tabs).to_have_count(len(before[0]))
    # VS Code's own status bar can lose the cursor's position when editors change quickly.
    expect(editor.panel.get_by_role("button", name="Ask about")).to_have_text("long.py:201")
    expect(editor.typing).to_contain_text("step_50")
    assert (editor.tabs.all_inner_texts(), top_line(editor)) == before


def test_a_previewed_and_opened_file_is_gone_once_it_is_deleted(editor, project):
    write(project, {"doomed.py": "def doomed_backoff():\n    return backoff_seconds(1)\n"})
    search(editor, "doomed_backoff", "doomed.py")
    editor.input.press("ArrowDown")
    editor.tab.wait_for()
    editor.input.press("ArrowUp")
    expect(editor.tab).to_contain_text("doomed.py")
    editor.input.press("Enter")
    expect(editor.tabs).to_have_count(1)
    editor.expect_at("doomed.py", 1)
    editor.reset()
    (project / "doomed.py").unlink()
    search(editor, "doomed_backoff backoff_seconds", "limits.py")
    expect(editor.rows.filter(has_text="doomed.py")).to_have_count(0)


def test_related_code_is_listed_and_opened(editor):
    editor.open("retry.py", 10)
    editor.run("Footnote: Find Related Code")
    editor.rows.filter(has_text="limits.py:30").click()
    editor.expect_selected("limits.py", 30, BACKOFF)
