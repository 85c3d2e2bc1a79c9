"""A file whose definitions are lost to a limit is said to be."""

import asyncio

import pytest

from footnote.base.uris import to_uri
from footnote.engine import Place, Question
from support.engine import open_engine
from support.files import write

FILES = {
    "big.py": "def harbour():\n    return 1\n" + "".join(f"n{n} = {n}\n" for n in range(20)),
    "big.sql": "".join(f"CREATE TABLE {name} (id int);\n" for name in ("a", "b", "harbour")),
}


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("big.py", "grammars.MAX_SOURCE_BYTES"),
        ("big.py", "grammars.MAX_NODES"),
        ("big.sql", "statements.MOST_BRACKETS"),
        ("big.sql", "statements.MOST_DEFINITIONS"),
    ],
)
def test_a_limit_on_definitions_brings_a_notice(root, monkeypatch, name, limit):
    monkeypatch.setattr(f"footnote.syntax.{limit}", 1)
    with open_engine(write(root, {"small.txt": "x\n", name: "\n"})) as engine:
        engine.set_buffer(uri := to_uri(root / name), FILES[name])
        found = asyncio.run(engine.run_tool("definition", {"name": "harbour"}))
        assert "harbour" in found.passages[0].text and name in found.notices[0]
        found = asyncio.run(engine.context(Question("why?", Place(uri, 1, is_cursor=True))))
        assert any("to parse whole" in notice for notice in found.notices)
