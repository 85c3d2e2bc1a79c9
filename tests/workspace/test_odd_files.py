"""A zero byte, a legacy encoding, and lock files."""

import asyncio
import json

import pytest

from footnote.base.errors import FootnoteError
from footnote.base.settings import load_settings
from footnote.base.uris import to_uri
from footnote.engine import Place, Question
from support.engine import context, open_engine, search
from support.files import write
from support.git import commit

CHINESE = "# 重试连接\ndef retry():\n    pass\n"
RUSSIAN = "limit = 3  # порог\n"
PACKAGES = {f"node_modules/part{n}": {"version": "1.0.0", "link": False} for n in range(3000)}
LOCK = json.dumps({"packages": PACKAGES | {"node_modules/axios": {"version": "1.7.4"}}}, indent=2)


def tool(engine, name, /, **arguments):
    return asyncio.run(engine.run_tool(name, arguments))


def test_source_with_a_zero_byte_is_indexed(root):
    text = 'export function joinKeys(a, b) {\n  return a + "\0" + b;\n}\n'
    write(root, {"keys.ts": text, "wide.txt": "joinKeys".encode("utf-16-le")})
    write(root, {"data.bin": b"joinKeys" + bytes(range(128))})
    with open_engine(root) as engine:
        (found,) = search(engine, "joinKeys")
        assert (found.symbol, found.text.split("\n")[1]) == ("joinKeys", '  return a + "␀" + b;')
        assert tool(engine, "grep", pattern="return a").passages
        engine.set_buffer(found.uri, text.replace("joinKeys", "pair"))
        assert search(engine, "pair")[0].symbol == "pair"


@pytest.mark.parametrize(
    "content", [CHINESE.encode("gbk"), RUSSIAN.encode("cp1251"), "é = 1 # caf".encode() + b"\xe9\n"]
)
def test_a_guess_at_an_encoding_is_told(root, content):
    marked = {"wide.py": "é = 2\n".encode("utf-16"), "plain.py": "é = 3\n"}
    declared = '<?xml version="1.0" encoding="ISO-8859-1"?>\n<a>é</a>\n'.encode("latin-1")
    write(root, {"old.py": content, "a.xml": declared} | marked)
    for _ in "made", "stored":
        with open_engine(root) as engine:
            (notice,) = tool(engine, "read", path="old.py").notices
            assert "guessed: old.py as " in notice
            assert "legacyEncoding" in notice
            assert engine.status().notices == (notice,)
            assert notice in tool(engine, "grep", pattern="连接|порог").notices
            assert not tool(engine, "read", path="plain.py").notices


@pytest.mark.parametrize(
    ("text", "name"), [(CHINESE, "GBK"), (RUSSIAN, "windows-1251"), ("# ½é\n", "IBM437")]
)
def test_the_setting_settles_it_for_files_and_for_git(root, text, name):
    first = commit(root, "Start", {"old.py": text.encode(name), "new.py": text})
    legacy = load_settings({"legacyEncoding": name}).legacy_encoding
    with open_engine(root):
        pass  # What was guessed is not kept.
    with open_engine(root, legacy_encoding=legacy) as engine:
        for path in "old.py", "new.py":
            found = tool(engine, "read", path=path)
            assert (found.passages[0].text, found.notices) == (text.rstrip(), ())
        shown = tool(engine, "diff", revision=first, paths=["old.py"]).passages
        assert any(text.split("\n")[0] in passage.text for passage in shown)
        assert not engine.lineage(Place(to_uri(root / "old.py"), 1, 1)).notices


@pytest.mark.parametrize("name", ["klingon", "base64", "a\0"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(FootnoteError, match="legacyEncoding is not valid"):
        load_settings({"legacyEncoding": name})


def test_a_lock_file_is_out_of_search_but_can_be_pointed_at(root):
    yarn = 'left-pad@^1:\n  resolved "https://me:otter9@example.com/a.tgz"\n'
    write(root, {"web/package-lock.json": LOCK, "yarn.lock": yarn, "web/app.js": "axios.get()\n"})
    lock = "web/package-lock.json"
    with open_engine(root) as engine:
        assert {passage.path for passage in search(engine, "axios version")} == {"web/app.js"}
        for paths in [], ["web"]:
            assert len(tool(engine, "grep", pattern="axios", paths=paths).passages) == 1
        for paths in [lock], [str(root / lock)], ["**/package-lock.json"], [lock, "web/app.js"]:
            assert "1.7.4" in tool(engine, "grep", pattern="axios", paths=paths).passages[0].text
        assert "[masked]" in tool(engine, "read", path="yarn.lock").passages[0].text

        question = "Which axios version is locked?"
        for passages in (
            context(engine, question, Place(to_uri(root / lock))),
            context(engine, "Which axios version is in package-lock.json?"),
        ):
            assert any("1.7.4" in passage.text for passage in passages)
        assert lock in "".join(asyncio.run(engine.context(Question(question))).notes)


@pytest.mark.parametrize("rules", [".footnoteignore", ".gitignore"])
def test_a_lock_file_that_the_user_excludes_stays_out(root, rules):
    write(root, {".git/HEAD": "", rules: "yarn.lock\nown/\n", "a.py": "x = 1\n"})
    write(root, {"yarn.lock": "hidden\n", "own/uv.lock": "hidden\n"})
    with open_engine(root) as engine:
        for path in "yarn.lock", "own/uv.lock":
            with pytest.raises(FootnoteError):
                tool(engine, "read", path=path)
            with pytest.raises(FootnoteError):
                context(engine, "Why?", Place(to_uri(root / path)))
            assert "hidden" not in str(context(engine, f"What is in {path}?"))
