"""Files, paths and folders of the kinds that trip up tools like this one."""

import os
import sys
from pathlib import Path
from urllib.parse import unquote_to_bytes

import pytest
from markdown_it import MarkdownIt

from support.claude import Reply, Text
from support.files import write
from support.fronts import BOUND_BY_PERMISSIONS, Refusal, paths_of
from support.lsp import Editor, at, uri
from support.programs import footnote

CODE = "def lighthouse():\n    return 1\n"
linux = pytest.mark.skipif(sys.platform != "linux", reason="Other systems lack some of these files")


def code_in(*paths):
    return dict.fromkeys(paths, CODE)


def by_path(passages):
    found = {}
    for passage in sorted(passages, key=lambda passage: passage["startLine"]):
        place = passage["startLine"], passage["endLine"], passage["text"], passage["symbol"]
        found.setdefault(passage["path"], []).append(place)
    return found


def test_ignore_rules(start, root):
    write(root.parent, {".gitignore": "*.py"})
    write(root, {".git/HEAD": "", ".git/info/exclude": "local.py", ".dockerignore": "*"})
    write(root, {".gitignore": "p/*\n!p/app\n/Library/\nsecret.py\n", "src/.gitignore": "made.py"})
    write(root, {".footnoteignore": "!secret.py\nprivate/"})
    kept = {"p/app/a.py", "src/Library/a.py", "made.py"}
    write(root, code_in(*kept, "p/other/a.py", "Library/a.py", "src/made.py", "src/secret.py"))
    write(root, code_in("secret.py", "local.py", "private/a.py"))
    front = start(root)
    assert paths_of(front.search("lighthouse")) >= kept
    assert front.status()["files"] == len(kept) + 3
    assert "`/Library/` in .gitignore, line 3" in front.explain("Library/a.py")["reason"]

    write(root, code_in("p/late.py") | {"src/.gitignore": "Library/"})
    found = {path for path in paths_of(front.search("lighthouse")) if path.endswith(".py")}
    assert found == {"p/app/a.py", "made.py", "src/made.py"}
    assert paths_of(start(root / "src").search("lighthouse")) - {".gitignore"} == {"made.py"}


@pytest.mark.parametrize(
    ("files", "cause"),
    [({".gitignore": "*", "a.py": CODE}, "`*` in .gitignore, line 1"), ({}, "no text")],
    ids=["ignored", "empty"],
)
def test_nothing_indexed_is_a_warning_that_names_the_cause(start, root, files, cause):
    front = start(write(root, files))
    status = front.status()
    assert status["state"] == "empty"
    assert cause in status["warnings"][0]
    assert cause in front.ask("what is here?")["notices"][0]


def test_encodings_and_line_ends_change_nothing(start, root, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    texts = {
        "latin-1": "Vérifie que la clé est déjà présente, à côté du numéro.",
        "shift_jis": "設定ファイルを読み込み、接続を再試行する。",
        "euc_kr": "설정 파일을 읽고 연결을 다시 시도합니다",
        "utf-16": "😀 \u2028 and \f and \x85 end no line",
        "utf-8-sig": "\x1b[31mred\x1b[0m é",
    }
    for encoding, comment in texts.items():
        text = f"import os\n\n\n# {comment}\n{CODE}"
        saved = {
            "encoded": text.encode(encoding),
            "crlf": text.replace("\n", "\r\n"),
            "cr": text.replace("\n", "\r"),
            "unended": text.removesuffix("\n"),
            "clean": text,
        }
        write(root, {f"{encoding}/{name}.py": content for name, content in saved.items()})
    front = start(root)
    found = by_path(front.search("lighthouse"))
    for encoding, comment in texts.items():
        clean = found[f"{encoding}/clean.py"]
        assert clean[-1][1] == 6
        assert clean[-1][2].endswith(f"# {comment}\n{CODE.rstrip()}")
        for name in ("encoded", "crlf", "cr", "unended"):
            assert found[f"{encoding}/{name}.py"] == clean
    assert front.search("설정 파일")[0]["path"].startswith("euc_kr/")


@linux
def test_odd_files_are_indexed_or_skipped_with_a_reason(start, root):
    indexed = {
        "plain.py": CODE,
        "broken.py": "def lighthouse(:\n    return ((\nclass\n",
        "nested.py": CODE + "x = " + "[\n" * 10_000 + "]\n" * 10_000,
        "nested.js": "function lighthouse() {\n" + "{\n" * 10_000,
        "long.py": f'BLOB = "{"ab " * 300_000}"\n' + CODE * 1000,
    }
    skipped = {
        "image.py": (b"\x89PNG\0" + os.urandom(5000), "binary"),
        "line.js": ("lighthouse();" * 70_000, "minified"),
        "huge.txt": ("lighthouse\n" * 4_600_000, "maxFileMegabytes"),
        "locked.py": (CODE, "permission"),
    }
    write(root, indexed | {name: content for name, (content, _) in skipped.items()})
    write(root, code_in("closed/a.py"))
    os.mkfifo(root / "pipe.py")
    os.mkfifo(root / ".gitignore")
    (root / "locked.py").chmod(0)
    (root / "closed").chmod(0)
    front = start(root, BOUND_BY_PERMISSIONS)
    passages = front.search("lighthouse")
    assert paths_of(passages) == set(indexed)
    assert max(len(passage["text"]) for passage in passages) < 100_000
    reasons = {entry["path"]: entry["reason"] for entry in front.status()["skipped"]}
    expected = {name: reason for name, (_, reason) in skipped.items()}
    for name, reason in (expected | {"pipe.py": "regular", "closed": "permission"}).items():
        assert reason in reasons[name]
    with pytest.raises(Refusal, match="regular"):
        front.ask("what is this?", "pipe.py")
    assert len(str(front.ask("what is this?", "long.py", (1, 2))["passages"])) < 200_000

    (root / "locked.py").chmod(0o600)
    (root / "closed").chmod(0o700)
    assert paths_of(front.search("lighthouse")) == {*indexed, "locked.py", "closed/a.py"}


@linux
def test_every_link_opens_the_right_file(start, root, claude):
    names = ["a b/é.py", "100%.py", "%41.py", "#1?.py", "c:/x.py", "a/config.ts", "b/config.ts"]
    names += ["-n.py", "new\nline.py", "[x](y).py", os.fsdecode(b"caf\xe9.py")]
    root = root / "r %20#é"
    write(root, {name: f"lighthouse = {number}\n" for number, name in enumerate(names)})
    claude.script(lambda sent: Reply(Text("All.", cite=list(range(len(sent.results))))))
    front = start(root)
    for places in (front.search("lighthouse"), front.ask("lighthouse?")["references"]):
        assert len(places) == len(names)
        for place in places:
            assert not {"#", "?", " "} & set(place["uri"])
            file = Path(os.fsdecode(unquote_to_bytes(place["uri"].removeprefix("file://"))))
            assert file.read_text() == place["text"] + "\n"
    for name in ("c:/x.py", names[-1]):
        assert front.ask("what?", name, (1, 1))["anchor"]["uri"] == (root / name).as_uri()


def test_two_roots_with_the_same_names(root, claude):
    write(root, {"one/main.py": "lighthouse = 1\n", "two/main.py": "lighthouse = 2\n"})
    with Editor(root / "one", root / "two") as editor:
        # An editor may spell a URI in its own way.
        editor.open((root / "two/main.py").as_uri().replace("main", "m%61in"), "lighthouse = 3\n")
        references = editor.command("ask", question="lighthouse?")["references"]
    assert {(r["uri"], r["text"]) for r in references} == {
        (uri(root / "one/main.py"), "lighthouse = 1"),
        (uri(root / "two/main.py"), "lighthouse = 3"),
    }


def test_links_are_not_followed(start, root):
    write(root.parent, code_in("outside/b.py", "workspace/a.py"))
    for name, target in {"loop": ".", "self": "self", "out": "../outside"}.items():
        (root / name).symlink_to(target)
    (root / "b.py").symlink_to("../outside/b.py")
    (root.parent / "door").symlink_to(root)
    front = start(root.parent / "door")
    assert paths_of(front.search("lighthouse")) == {"a.py"}
    write(root, {"a.py": "lighthouse = 2\n"})
    assert front.ask("what?", "a.py")["passages"][0]["text"] == "lighthouse = 2"
    assert "link" in front.explain("b.py")["reason"]


@pytest.mark.parametrize("where", ["home", "top"])
def test_a_wrong_root_is_not_crawled_but_a_file_can_be_asked_about(start, home, where):
    write(home, code_in("a.py", "b.py"))
    front = start(home if where == "home" else Path(home.anchor))
    answer = front.ask("lighthouse?", home / "a.py")
    assert [passage["uri"] for passage in answer["passages"]] == [uri(home / "a.py")]
    assert "is not indexed" in answer["notices"][0]


def test_with_no_root_an_open_file_can_be_asked_about():
    with Editor() as editor:
        editor.open("untitled:1", CODE)
        answer = editor.command("ask", question="why?", **at("untitled:1", 1, 2))
    assert answer["passages"][0]["text"] == CODE.rstrip()
    assert answer["notices"] == []


HOSTILE = "<img src=x> ![a](http://127.0.0.1/a.png) [b](command:quit) \x1b]0;title\x07\x1b[2J\x9b2J"


def test_hostile_text_stays_text(start, root, claude):
    write(root, {"a.py": f"{CODE}# ``` {HOSTILE}\n"})
    claude.script(Reply(Text(HOSTILE, cite="lighthouse")))
    markdown = start(root).ask("lighthouse?")["markdown"]
    page = MarkdownIt().render(markdown)
    assert not any(live in page for live in ("<img", "<a ", "\x1b", "\x9b"))
    assert "src=x" in page


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such name")
def test_no_terminal_escape_is_printed(root, claude):
    write(root, {"a\x1b[2J.py": f"{CODE}# {HOSTILE}\n", "b\x1b[2J.txt": b"\0"})
    claude.script(Reply(Text(HOSTILE, cite="lighthouse")))
    for command in (["search", "lighthouse"], ["ask", "lighthouse?"], ["status"]):
        result = footnote(*command, cwd=root)
        assert result.returncode == 0
        assert not {"\x1b", "\x07", "\x9b"} & set(result.stdout + result.stderr)
