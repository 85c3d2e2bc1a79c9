"""The index's own machinery: workers, layers, the stored base and its records."""

import asyncio
import errno
import json
import os
import shutil
import sqlite3
import time
from contextlib import closing

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from footnote.base.text import digest, normalise
from footnote.evidence.document import Document
from footnote.index import cache, folder, record
from footnote.index.record import embedding_text
from footnote.index.vectors import load_model
from footnote.index.words import load_lexicon
from footnote.languages import language_of
from footnote.workspace.files import stamp_of
from support.engine import open_engine, search, settled
from support.files import removes_open_files, write
from support.home import home_variables
from support.lsp import Editor
from support.programs import footnote, footnote_json


def module(number, functions=3):
    body = "def handle_{0}_{1}(request):\n    return lookup_user(request) + {1}\n\n\n"
    return "".join(body.format(number, part) for part in range(functions))


def project(count):
    return {f"app/part{number}.py": module(number) for number in range(count)}


def found(engine, query):
    return [(p.path, p.start_line, p.text) for p in search(engine, query)]


def settle(file):
    while not stamp_of(file.stat()):
        time.sleep(0.02)  # Until then the file is too new for its stamp to be trusted.


@pytest.fixture
def with_workers(monkeypatch):
    monkeypatch.setattr(folder, "WORKERS_FROM_BYTES", 1)
    monkeypatch.setattr(folder, "HELPING_BYTES", 0)


def test_workers_build_the_same_index_and_then_exit(root, tmp_path, monkeypatch):
    write(root, project(30))
    with open_engine(root) as engine:
        expected = found(engine, "look up the user of a request")
    for name, value in home_variables(tmp_path / "another home").items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(folder, "WORKERS_FROM_BYTES", 1)
    monkeypatch.setattr(folder, "HELPING_BYTES", 0)
    others = set(psutil.Process().children())
    with open_engine(root) as engine:
        assert engine.status().parsed == 30
        assert found(engine, "look up the user of a request") == expected
        assert set(psutil.Process().children()) <= others


def test_workers_import_nothing_from_the_workspace(root, with_workers, monkeypatch):
    trap = "open('ran', 'w')\n"
    write(root, {"pickle.py": trap, "footnote/__init__.py": trap, "numpy.py": trap})
    monkeypatch.chdir(root)
    with open_engine(root) as engine:
        assert engine.status().files == 3
    assert not (root / "ran").exists()


@pytest.fixture
def deaths(root, tmp_path, with_workers, monkeypatch):
    """Workers that reach `part3.py` are killed or crash, so many times."""

    def arrange(is_kill, count):
        marks = write(tmp_path / "marks", {str(number): "" for number in range(count)})
        code = (
            "import os, pathlib, footnote.index.record as record\n"
            "def draft(document, *rest, draft=record.draft):\n"
            f"    for mark in pathlib.Path({str(marks)!r}).glob('*'):\n"
            "        if 'part3' in document.path:\n"
            f"            mark.unlink(), {is_kill and 'os.kill(os.getpid(), 9)'}, os._exit(1)\n"
            "    return draft(document, *rest)\n"
            "record.draft = draft\n"
        )
        write(tmp_path, {"site/sitecustomize.py": code})
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
        settle(write(root, {"other.py": "x = 1\n", "part3.py": module(3)}) / "part3.py")

    return arrange


def test_a_file_that_crashes_workers_is_skipped_and_only_workers_try_again(
    root, deaths, monkeypatch
):
    deaths(is_kill=False, count=9)
    with open_engine(root) as engine:
        monkeypatch.setattr(folder, "WORKERS_FROM_BYTES", 10**6)
        for status in engine.status(), asyncio.run(engine.reindex()):
            assert status.files == 1
        assert engine.explain(root / "part3.py").reason == "skipped: its parser crashed"


def test_a_killed_worker_s_file_is_tried_again(root, deaths):
    deaths(is_kill=True, count=2)
    with open_engine(root) as engine:
        assert engine.status().files == 2


@pytest.mark.skipif(os.name == "nt", reason="A kill looks like a crash there")
def test_a_file_whose_workers_were_all_killed_is_tried_at_the_next_start(root, deaths):
    deaths(is_kill=True, count=4)
    with open_engine(root) as engine:
        assert "killed" in engine.explain(root / "part3.py").reason
    with open_engine(root) as engine:
        assert engine.status().files == 2


@pytest.mark.skipif(os.name == "nt", reason="A kill looks like a crash there")
def test_a_running_server_tries_such_a_file_again_by_itself(root, deaths, monkeypatch):
    monkeypatch.setattr(folder, "FIRST_RETRY_SECONDS", 0.1)
    deaths(is_kill=True, count=4)
    with open_engine(root, watch=True) as engine:
        deadline = time.monotonic() + 60
        while engine.status().files < 2 and time.monotonic() < deadline:
            time.sleep(0.1)
        assert engine.status().files == 2


def test_a_file_that_raises_is_skipped_and_the_rest_carry_on(root, monkeypatch):
    def failing(document, language, draft=record.draft):
        return 1 / 0 if "part3" in document.path else draft(document, language)

    with monkeypatch.context() as patch:
        patch.setattr(record, "draft", failing)
        with open_engine(write(root, project(4))) as engine:
            assert engine.status().files == 3
            assert "ZeroDivisionError" in engine.explain(root / "app/part3.py").reason
    with open_engine(root) as engine:
        assert engine.status().files == 4


@given(st.lists(st.text() | st.builds(module, st.integers(0, 9), st.integers(0, 40)), min_size=1))
def test_a_record_is_the_same_alone_as_among_others(texts):
    lexicon = load_lexicon(None)
    drafts = [
        record.draft(Document("", "a.py", normalise(text)), language_of("a.py")) for text in texts
    ]
    assert record.finish(drafts, lexicon) == [record.finish([d], lexicon)[0] for d in drafts]


def test_a_file_that_the_system_refused_once_is_read_again(root, monkeypatch):
    def refusing(path, *others, opener=os.open, **options):
        if str(path).endswith("part0.py"):
            raise OSError(errno.EMFILE, "Too many open files")
        return opener(path, *others, **options)

    settle(write(root, project(2)) / "app/part0.py")
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refusing)
        with open_engine(root) as engine:
            assert engine.status().files == 1
    with open_engine(root) as engine:
        assert engine.status().files == 2


def test_a_base_cut_short_under_a_running_server_is_rebuilt(root):
    with Editor(write(root, project(30))) as editor:
        editor.command("status", wait=True)
        expected = editor.command("search", query="handle_1_2")
        (base,) = cache.index_folder().rglob("*.segment")
        os.truncate(base, 10)
        assert editor.command("search", query="handle_1_2") == expected


def test_a_restart_a_rename_and_a_second_worktree_parse_nothing(root, tmp_path):
    with open_engine(write(root, project(5))) as engine:
        assert engine.status().parsed == 5
    (root / "app/part0.py").rename(root / "app/renamed.py")
    for checkout in root, shutil.copytree(root, tmp_path / "worktree"):
        with open_engine(checkout) as engine:
            assert engine.status().parsed == 0
            assert search(engine, "handle_0_1")[0].path == "app/renamed.py"


def test_layers_rank_as_one_fresh_segment_does(root):
    with open_engine(write(root, project(40)), watch=True) as engine:
        for number in range(12):
            write(root, {f"app/part{number}.py": module(number, 60 if number > 4 else 1)})
            (root / f"app/part{39 - number}.py").unlink()
            settled(engine)
            if number in (3, 11):
                shutil.rmtree(cache.index_folder(), ignore_errors=True)
                with open_engine(root) as fresh:
                    for query in "handle the request", "handle_2_0", "part 30 user":
                        assert found(engine, query) == found(fresh, query)


def test_a_change_with_no_event_is_never_shown_stale(root):
    with open_engine(write(root, {"a.py": "def answer():\r\n    return 1\r\n"})) as engine:
        assert "return 1" in search(engine, "answer")[0].text
        write(root, {"a.py": "# Moved down.\n\n\ndef answer():\n    return 2\n"})
        assert "return 2" in search(engine, "answer")[0].text


def test_a_file_saved_all_day_keeps_few_records(root):
    with open_engine(write(root, project(1)), watch=True) as engine:
        for number in range(1, 30):
            write(root, {"app/part0.py": module(number)})
            assert f"handle_{number}_0" in search(engine, "handle")[0].text
    with closing(sqlite3.connect(cache.index_folder() / "records.sqlite")) as records:
        assert records.execute("SELECT count(*) FROM records").fetchone()[0] <= 10


def test_reading_the_status_does_no_work(root):
    with open_engine(write(root, project(2))) as engine:
        assert engine.status() is engine.status()
        write(root, project(3))
        assert asyncio.run(engine.reindex()).files == 3


def test_a_folder_inside_another_is_listed_once(root):
    write(root, {"inner/a.py": "def unique_name(): pass\n", "b.py": "x = 1\n"})
    with open_engine(root, root / "inner") as engine:
        assert [p.path for p in search(engine, "unique_name") if "unique" in p.text] == ["a.py"]
        assert engine.status().files == 2


def swap_pages(data):
    return data[:1024] + data[1536:2048] + data[1024:1536] + data[2048:]


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: bytes(len(b)), b"".join, swap_pages]
)
def test_a_damaged_base_is_rebuilt_and_reported_once(root, damage):
    write(root, project(3))
    expected = footnote_json("search", "handle_1_2", cwd=root)
    (base,) = cache.index_folder().rglob("*.segment")
    base.write_bytes(b"" if damage == b"".join else damage(base.read_bytes()))
    first, second = (footnote("search", "handle_1_2", "--json", cwd=root) for _ in range(2))
    assert json.loads(first.stdout) == expected
    assert (first.stderr.count("damaged"), second.stderr) == (1, "")


@pytest.mark.parametrize(
    ("setting", "name"),
    [
        ({"max_workspace_files": 2}, "maxWorkspaceFiles"),
        ({"max_workspace_megabytes": 0.0001}, "maxWorkspaceMegabytes"),
    ],
)
def test_past_a_limit_the_setting_is_named(root, setting, name):
    with open_engine(write(root, project(3)), **setting) as engine:
        assert engine.status().state == "refused"
        assert name in engine.status().warnings[0]


@removes_open_files
def test_the_cache_drops_deleted_workspaces_and_keeps_to_its_cap(root, tmp_path):
    gone = write(tmp_path / "gone", {f"{n}.py": module(n, 100) for n in range(20)})
    with open_engine(gone):
        assert cache.storage.folder_bytes(cache.index_folder()) > 1_000_000
    shutil.rmtree(gone)
    older = write(cache.index_folder(1), {"records.sqlite": ""})
    with open_engine(write(root, project(1)), cache_megabytes=0.3) as engine:
        assert search(engine, "handle_0_0")
    assert len(list(cache.index_folder().rglob("*.segment"))) == 1
    assert not older.exists()
    with closing(sqlite3.connect(cache.index_folder() / "records.sqlite")) as records:
        assert records.execute("SELECT total(length(data)) FROM records").fetchone()[0] < 300_000


def test_a_model2vec_folder_replaces_the_built_in_model(root, tmp_path):
    vocabulary = {"[UNK]": 0, "zorp": 1, "apple": 2, "brick": 3}
    model = {"type": "WordPiece", "vocab": vocabulary, "unk_token": "[UNK]"}
    model |= {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    tokenizer = {"version": "1.0", "model": model, "pre_tokenizer": {"type": "Whitespace"}}
    write(tmp_path, {"model/tokenizer.json": json.dumps(tokenizer)})
    assert Tokenizer.from_file(str(tmp_path / "model/tokenizer.json"))
    table = np.array([[0, 0, 0, 0], [1, 1, 1, 1], [1, 1, 1, 1], [1, -1, 1, -1]], np.float16)
    save_file({"embeddings": table}, tmp_path / "model/model.safetensors")
    write(root, {"a.py": "def brick(): pass\n", "b.py": "def apple(): pass\n"})
    with open_engine(root):
        pass
    with open_engine(root, local_model=str(tmp_path / "model")) as engine:
        assert [passage.path for passage in search(engine, "zorp")] == ["b.py"]
    load_model.cache_clear()


def test_a_folder_that_is_no_model_is_named(root, tmp_path):
    result = footnote("search", "x", cwd=root, env={"FOOTNOTE_LOCAL_MODEL": str(tmp_path)})
    assert result.returncode != 0
    assert "is not a Model2Vec model" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_chunk_s_key_is_the_hash_of_what_voyage_is_sent(root):
    with open_engine(write(root, {"a.py": "import é\r\n\r\n" + module(1).strip()})) as engine:
        snapshot = engine.retriever().snapshot
        (file,) = snapshot.files()
        lines, outline = snapshot.document(file).lines, snapshot.outline(file)
        keys = [digest(embedding_text(lines, outline, chunk)) for chunk in outline.chunks]
        assert snapshot.chunk_keys().tobytes() == b"".join(keys)


def test_an_edit_above_a_result_that_keeps_every_offset_still_moves_it(root):
    write(root, {"a.py": "x = 1; y = 2\n\n\ndef answer():\n    return 1\n"})
    settle(root / "a.py")
    with open_engine(root) as engine:
        assert search(engine, "answer")[0].start_line == 4
        write(root, {"a.py": "x = 1 \ny = 2\n\n\ndef answer():\n    return 1\n"})
        assert search(engine, "answer")[0].start_line == 5
