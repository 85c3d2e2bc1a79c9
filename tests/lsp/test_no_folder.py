"""With no folder, the open buffers are the workspace."""

from support.claude import Reply, Text, Tool
from support.files import write
from support.lsp import Editor, uri

DRAFT = "untitled:Untitled-1"


def test_open_buffers_are_searched_asked_about_and_read_by_tools(root, claude):
    files = {"tax.py": "def levy(price):\n    return price / 5\n", ".env": "levy=1\n"}
    write(root, files | {"closed.py": "levy(3)\n"})
    with Editor() as editor:
        assert editor.command("status", wait=True)["warnings"] == []
        editor.open(root / "tax.py")
        editor.open(root / ".env")
        editor.open("git:/tax.py?HEAD", "def levy(old): ...\n")
        editor.open(DRAFT, "total = levy(basket)\n")
        found = editor.command("search", query="levy")["passages"]
        assert {passage["uri"] for passage in found} == {uri(root / "tax.py"), DRAFT}

        path = (root / "tax.py").as_posix()
        calls = [
            Tool("read", path="Untitled-1"),
            Tool("read", path=path),
            Tool("grep", pattern="price", paths=[path]),
            Tool("definition", name="levy"),
            Tool("references", name="levy"),
            Tool("files"),
        ]
        claude.script(Reply(*calls), Reply(Text("A fifth.", cite="basket")))
        answer = editor.command("ask", question="How is the levy worked out?")
        assert "price / 5" in claude.requests[0].text
        assert [step["failed"] for step in answer["steps"]] == [False] * len(calls)
        assert answer["references"][0]["uri"] == DRAFT

        editor.close_buffer(DRAFT)
        assert len(editor.command("search", query="levy")["passages"]) == 1
        assert editor.messages == []
