"""`footnote export` and `footnote import`."""

import json
import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnote.base.errors import FootnoteError
from footnote.engine import clear_cache
from footnote.voyage.models import Model, expand
from support.files import write
from support.home import home_variables
from support.programs import footnote, footnote_json
from support.voyage import modules


@pytest.fixture
def exported(root, tmp_path, voyage, embed):
    """The vectors of `root`, which are no longer in the cache."""
    engine = embed(write(root, modules(4)))
    engine.voyage.export(root, file := tmp_path / "vectors.jsonl")
    engine.close()
    clear_cache(vectors=True)
    return file


def test_a_colleague_buys_nothing_after_an_import(root, tmp_path, voyage):
    file, no_key = tmp_path / "vectors.jsonl", {"VOYAGE_API_KEY": ""}
    footnote_json("index", cwd=write(root, modules(4)))
    footnote_json("export", file, cwd=root, env=no_key)
    lines = [json.loads(line) for line in file.read_text().splitlines()]
    assert sorted(line["path"] for line in lines) == sorted(modules(4))
    assert {line["model"] for line in lines} == {"voyage-code-4"}
    true = voyage.vectors(voyage.sent(), "voyage-code-4")
    assert all((true @ line["embedding"]).max() == pytest.approx(1, abs=1e-3) for line in lines)

    (home := tmp_path / "colleague").mkdir()
    colleague = home_variables(home)
    footnote_json("import", file, cwd=root, env=colleague | no_key)
    footnote_json("index", cwd=root, env=colleague)
    assert len(voyage.sent()) == 4


def last_line(change):
    def damage(text):
        *lines, last = text.splitlines()
        return "\n".join([*lines, json.dumps(json.loads(last) | change)])

    return damage


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-50], "line 4 is damaged"),
        (lambda text: text[: text.rindex("{")], "cut short"),
        (lambda text: "", "is empty"),
        (lambda text: text + "[" * 2_000_000, "line 5 is damaged"),
        (last_line({"model": "voyage-code-3"}), "voyage-code-3"),
        (last_line({"embedding": [1.0] * 1024}), "checksum"),
        (last_line({"embedding": [1.0] * 3}), "length 3"),
        (last_line({"embedding": [0.0] * 1024}), "zero"),
        (last_line({"embedding": [float("nan")] * 1024}), "line 4 is damaged"),
        (last_line({"hash": "abc"}), "line 4 is damaged"),
        (last_line({"format": 2}), "format 2"),
    ],
)
def test_a_damaged_file_changes_nothing(root, exported, open_engine, damage, cause):
    exported.write_text(damage(exported.read_text()))
    paid = open_engine(root).voyage
    with pytest.raises(FootnoteError, match=cause):
        paid.import_(exported)
    assert paid.plan(root).chunks == 4


def test_files_as_people_save_them(root, exported, open_engine):
    text, paid = exported.read_text(), open_engine(root).voyage
    for saved in (
        "\ufeff" + text.replace("\n", "\r\n") + "\r\n",
        text.replace("\n", "\r"),
        text.replace('"total":4', '"total":4.0'),
    ):
        exported.write_bytes(saved.encode())
        assert (paid.import_(exported), paid.plan(root).chunks) == (4, 0)
    exported.write_text(text, encoding="utf-16")
    with pytest.raises(FootnoteError, match="not UTF-8"):
        paid.import_(exported)


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/stdout")
def test_an_export_to_a_pipe_holds_only_vectors(root, voyage, embed):
    embed(write(root, modules(2)))
    lines = footnote("export", "/dev/stdout", cwd=root).stdout.splitlines()
    assert [json.loads(line)["total"] for line in lines] == [2, 2]


def test_the_commands_fail_clearly(tmp_path, exported):
    other = write(tmp_path / "other", modules(2, "other"))
    before = exported.read_bytes()
    for command, cause in (("import", "this workspace"), ("export", "footnote index")):
        result = footnote(command, exported, cwd=other)
        assert result.returncode != 0
        assert cause in result.stderr
    assert exported.read_bytes() == before


@given(st.integers(0, 2**32), st.integers(1, 9))
def test_a_vector_survives_its_text_form(seed, peakedness):
    model = Model("voyage-code-4")
    [vector] = model.compact([np.random.default_rng(seed).normal(size=1024) ** peakedness])
    assert model.compact([expand(vector).round(5)]) == [vector]
