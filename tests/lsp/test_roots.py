"""With several workspace folders, each path names its own."""

from support.claude import Reply, Tool
from support.files import write
from support.lsp import Editor, at, uri


def test_namesakes_in_two_roots_are_told_apart(tmp_path, claude):
    client, server = (
        write(tmp_path.resolve() / side / "app", {"shared.py": f"def beacon(): '{side}'\n"})
        for side in ("client", "server")
    )
    claude.script(
        Reply(
            Tool("read", path="server/app/shared.py"),
            Tool("grep", pattern="beacon", paths=["client/app"]),
            Tool("files"),
        )
    )
    with Editor(client, server) as editor:
        answer = editor.command("ask", question="beacon?", **at(client / "shared.py", 1, 1))
    names = ["client/app/shared.py", "server/app/shared.py"]
    assert [result["source"] for result in claude.requests[1].results] == names + names[::-1]
    assert f'"This code" is {names[0]}:1' in claude.requests[0].text
    assert f"{names[1]} (1 line" in claude.requests[1].text
    assert [p["label"] for p in answer["passages"][:2]] == [f"{name}:1" for name in names]
    assert {(p["path"], p["origin"]) for p in answer["passages"]} == {("shared.py", "workspace")}
    assert answer["anchor"]["label"] == f"{names[0]}:1"


def test_lines_are_located_after_an_edit(root):
    text = "def beacon():\n    light()\n    wait()\n"
    with Editor(write(root, {"a.py": text})) as editor:

        def locate():
            found = editor.command("locate", uri=uri(root / "a.py"), startLine=1, text=text[:-1])
            return found["label"], found["state"], found["gone"]

        assert locate() == ("a.py:1-3", "current", False)
        write(root, {"a.py": "import os\n\n" + text})
        assert locate() == ("a.py:3-5", "moved", False)
        write(root, {"a.py": "\n" + text.replace("light", "flash")})
        assert locate() == ("a.py:2-4", "changed", False)
        (root / "a.py").unlink()
        assert locate() == ("a.py:1-3", "changed", True)
