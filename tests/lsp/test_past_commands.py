"""Commits and changes, as editors see them."""

import pytest

from footnote.answers.model import Answer
from footnote.answers.texts import as_sent
from footnote.base.errors import FootnoteError
from footnote.base.uris import to_path
from footnote.evidence.document import Passage
from support.claude import Reply, Text
from support.files import write
from support.git import commit, git
from support.lsp import Editor, at, position, uri

CODE = "def retry(job):\n    time.sleep(backoff(job))\n"
HOME = "https://github.com/acme/jobs"


@pytest.fixture
def wrote(root):
    id = commit(root, "Back off\n\nThe gateway bans eager clients.", {"a.py": CODE})
    git(root, "remote", "add", "origin", f"{HOME}.git")
    return id


def test_a_cited_commit_opens_on_its_lines(root, wrote, claude):
    claude.script(Reply(Text("To be polite.", cite="gateway bans")))
    with Editor(root) as editor:
        answer = editor.command("ask", why=True, **at(root / "a.py", 2))
        (reference,) = answer["references"]
        opened = editor.command("text", uri=reference["uri"], id=answer["id"])
        (stored,) = editor.command("history", conversation=answer["conversation"])["answers"]
    assert answer["question"] == "Why is this here?"
    assert stored["references"] == [reference]
    facts = [reference[key] for key in ("origin", "opens", "commit", "subject", "permalink")]
    assert facts == ["commit", "text", wrote, "Back off", f"{HOME}/commit/{wrote}"]
    assert reference["label"] == f"{wrote[:7]} Back off (Test, {reference['date']})"
    lines = opened["text"].split("\n")[reference["startLine"] - 1 : reference["endLine"]]
    assert lines == reference["text"].split("\n")
    assert "+    time.sleep(backoff(job))" in opened["text"]


def test_an_editor_with_no_plugin_asks_why_and_for_a_review(root, wrote, claude):
    def choose(file, line, title):
        span = {"start": position(line), "end": position(line)}
        params = {"textDocument": {"uri": uri(file)}, "range": span, "context": {"diagnostics": []}}
        offered = editor.request("textDocument/codeAction", params)
        action = next(each for each in offered if each["title"].startswith(title))
        result = editor.request("workspace/executeCommand", action)
        editor.command("status")  # The page is asked for before the reply to this.
        return result, editor.params_of("window/showDocument")[-1]

    claude.script(Reply(Text("To be polite.", cite="gateway bans")))
    claude.script(Reply(Text("It never stops.", cite="forever")))
    with Editor(root) as editor:
        editor.open(root / "a.py", CODE + "    forever()\n")
        _, shown = choose(root / "a.py", 1, "Why is this here?")
        editor.open(page := to_path(shown["uri"]))
        line = next(n for n, text in enumerate(page.read_text().split("\n")) if "[^1]" in text)
        _, shown = choose(page, line, f"Open {wrote[:7]} Back off")
        lines = to_path(shown["uri"]).read_text().split("\n")
        assert lines[shown["selection"]["start"]["line"]] == "The gateway bans eager clients."

        answer, _ = choose(root / "a.py", 1, "Review my changes")
        assert (answer["references"][0]["origin"], answer["references"][0]["endLine"]) == (
            "change",
            3,
        )


def test_shared_footnotes_link_to_the_committed_lines(root, wrote, claude):
    write(root, {"a.py": "import time\n" * 8 + CODE})
    claude.script(Reply(Text("It waits.", cite="backoff(job)"), Text(" Why.", cite="gateway")))
    claude.script(Reply(Text("It imports.", cite="import time")))
    with Editor(root) as editor:
        answer = editor.command("ask", question="*What?*", why=True, **at(root / "a.py", 9, 10))
        conversation = answer["conversation"]
        editor.command("ask", question="And?", conversation=conversation, **at(root / "a.py", 1, 8))
        assert "[^3]" not in editor.command("markdown", id=answer["id"])["markdown"]
        shared = editor.command("markdown", conversation=conversation)
    text, footnotes = shared["markdown"].split("\n\n[^1]: ")
    assert text == "> \\*What?\\*\n\nIt waits.[^1] Why.[^2]\n\n> And?\n\nIt imports.[^3]"
    first, second, third = footnotes.splitlines()
    assert first == f"[a.py:9-10]({HOME}/blob/{wrote}/a.py#L1-L2)"
    assert second.endswith(f"({HOME}/commit/{wrote})")
    assert third == "[^3]: a.py:1-8"
    assert "once it is pushed" in shared["notices"][0]


def test_other_text_is_rebuilt_from_what_was_sent():
    passages = [Passage("log:1", "build.log", n, n + 1, f"{n}\n{n + 1}") for n in (5, 1)]
    answers = [Answer("a", "c", "?", "complete", "", passages=(each,)) for each in passages]
    assert as_sent("log:1", answers).text == "1\n2\n\n\n5\n6\n"
    with pytest.raises(FootnoteError, match="in no stored answer"):
        as_sent("log:2", answers)
