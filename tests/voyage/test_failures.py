"""When Voyage fails, progress is kept, search keeps working and the status names the cause."""

import asyncio

import pytest

from footnote.base.errors import FootnoteError
from footnote.base.storage import StorageError
from footnote.voyage import pace, upload
from footnote.voyage.cache import VectorCache
from support.files import write
from support.lsp import Editor
from support.programs import footnote, footnote_json
from support.voyage import (
    NO_PAYMENT_METHOD,
    Stall,
    accept,
    count_tokens,
    drop_last,
    modules,
    refuse,
    reverse_order,
    shorten_vectors,
    status_when,
)


def test_429_four_times(root, voyage):
    write(root, modules(3))
    voyage.script += [refuse(429, "Slow down.")] * 4 + [fifth := Stall()]
    with Editor(root) as editor:
        editor.command("consent", allow=True)
        editor.wait_for("footnote/status", lambda s: "429" in (s["voyage"]["error"] or ""))
        assert editor.command("search", query="src step")["passages"]
        fifth.release.set()
        status_when(editor, "ready", done=3, error=None)
    assert len(voyage.bought()) == 3


def test_three_requests_and_ten_thousand_tokens_a_minute(root, voyage):
    this_minute = []

    def limit(texts):
        this_minute.append(count_tokens(texts))
        if len(this_minute) > 3 or sum(this_minute) > 10_000:
            this_minute.clear()  # The wait after a refusal stands for the rest of the minute.
            return refuse(429, NO_PAYMENT_METHOD)

    voyage.limit = limit
    footnote_json("index", cwd=write(root, modules(70, size=900)))
    assert len(voyage.bought()) == len(set(voyage.bought())) == 70


def test_a_batch_refused_as_too_large_is_split(root, voyage):
    voyage.most_tokens = 500
    footnote_json("index", cwd=write(root, modules(60)))
    assert len(voyage.bought()) == len(set(voyage.bought())) == 60
    assert sum(request.status == 400 for request in voyage.requests) <= 5


@pytest.mark.parametrize(
    ("failure", "cause"),
    [(refuse(401), "API key"), (shorten_vectors, "length 256"), (drop_last, "did not match")],
    ids=["401", "wrong length", "wrong count"],
)
def test_a_lasting_failure_keeps_progress_and_is_named(root, voyage, failure, cause):
    write(root, modules(300, size=900))
    voyage.script += [accept, failure]
    failed = footnote("index", cwd=root)
    assert failed.returncode != 0
    assert cause in failed.stderr
    assert "Traceback" not in failed.stderr
    first, second = voyage.requests
    status = footnote_json("status", cwd=root)["voyage"]
    assert (status["state"], status["done"]) == ("error", len(first.texts))
    assert cause in status["error"]
    with Editor(root) as editor:
        assert editor.command("search", query="src step 7")["passages"]
        status_when(editor, "ready", done=300, error=None)
    assert sorted(voyage.sent()) == sorted(first.texts + second.texts * 2)


def test_vectors_in_the_wrong_order_go_to_the_right_chunks(root, voyage):
    write(root, modules(8) | {"animals.py": "def feed():\n    return zebra\n"})
    voyage.script.append(reverse_order)
    voyage.synonyms = {"xqzt": "zebra"}
    footnote_json("index", cwd=root)
    env = {"FOOTNOTE_VOYAGE_DEADLINE_SECONDS": "60"}
    found = footnote_json("search", "xqzt", cwd=root, env=env)["passages"]
    assert found[0]["path"] == "animals.py"


def test_a_stall_blocks_neither_search_nor_exit(root, voyage):
    write(root, modules(300, size=900))
    voyage.script += [accept, upload_stall := Stall()]
    voyage.query_script.append(query_stall := Stall())
    editor = Editor(root, settings={"voyageDeadlineSeconds": 0.2})
    with editor:
        editor.command("consent", allow=True)
        assert upload_stall.reached.wait(90)
        assert editor.command("search", query="src step")["passages"]
        assert query_stall.reached.wait(90)
        assert "in time" in editor.command("status")["voyage"]["error"]
    assert editor.process.returncode == 0


def test_a_stalled_request_is_given_up_and_sent_again(root, voyage, embed, monkeypatch):
    monkeypatch.setattr(upload, "REQUEST_SECONDS", 0.5)
    voyage.script.append(Stall())
    assert embed(write(root, modules(3))).voyage.measure().state == "ready"


@pytest.mark.parametrize("status", [408, 500, 503, 529])
def test_a_passing_failure_is_retried(root, voyage, embed, status):
    voyage.script += [accept, refuse(status), refuse(status)]
    assert embed(write(root, modules(12))).voyage.measure().done == 12
    assert len(voyage.bought()) == 12


def test_a_command_does_not_wait_for_ever(root, voyage, embed, monkeypatch):
    write(root, modules(3))
    voyage.script.append(refuse(429, retry_after=86_400))
    with pytest.raises(FootnoteError, match="rate limit"):
        embed(root)
    monkeypatch.setattr(pace, "OUTAGE_PATIENCE_SECONDS", 0.01)
    voyage.limit = lambda _: refuse(503)
    with pytest.raises(FootnoteError, match="unavailable"):
        embed(root)


def test_vectors_of_two_models_never_mix(root, voyage):
    write(root, modules(3))
    with Editor(root, settings={"voyageDeadlineSeconds": 60}) as editor:
        editor.command("consent", allow=True)
        for model in ("voyage-code-4", "voyage-code-3", "voyage-code-2", "voyage-code-4"):
            editor.configure(embeddingModel=model, voyageDeadlineSeconds=60)
            status_when(editor, "ready", model=model, done=3)
            editor.command("search", query="step")
            assert voyage.requests[-1].body["model"] == model
            editor.received.clear()
    models = [request.body["model"] for request in voyage.requests if request.kind == "document"]
    assert models == ["voyage-code-4", "voyage-code-3", "voyage-code-2"]


def test_an_unknown_model_is_named(root, voyage, embed):
    with pytest.raises(FootnoteError, match="voyage-nonesuch is not supported"):
        embed(write(root, modules(3)), embedding_model="voyage-nonesuch")
    assert len(voyage.requests) == 1


def test_a_mistyped_key_or_address_is_named_at_once(root, voyage, embed):
    with pytest.raises(FootnoteError, match="VOYAGE_API_KEY holds a character"):
        embed(write(root, modules(1)), voyage_api_key="“pa-key”")
    with pytest.raises(FootnoteError, match=r"\(404\): Not Found\.$"):
        embed(root, voyage_base_url=voyage.url.removesuffix("/v1"))


def test_a_failed_query_falls_back_to_the_local_ranking(root, voyage, embed):
    engine = embed(write(root, modules(3)), rerank_model="rerank-3")
    voyage.query_script += [refuse(500), refuse(429)]
    assert len(asyncio.run(engine.search("src step")).passages) == 3
    assert "429" in engine.voyage.measure().error


def test_a_full_disk_does_not_waste_the_batch(root, voyage, open_engine, monkeypatch):
    def no_room(cache, vectors):
        if vectors:
            raise StorageError("The disk is full.")

    paid = open_engine(write(root, modules(12))).voyage
    paid.allow(root, paid.plan(root))
    with monkeypatch.context() as patch:
        patch.setattr(VectorCache, "put", no_room)
        for _ in range(2):
            with pytest.raises(FootnoteError, match="disk is full"):
                paid.fill(root)
    paid.fill(root)
    assert len(voyage.sent()) == 12


def test_one_text_that_is_refused_does_not_hold_up_the_rest(root, voyage, embed):
    voyage.most_tokens = 200
    with pytest.raises(FootnoteError, match="too large"):
        embed(write(root, modules(1, "a", size=950) | modules(5)))
    assert len(voyage.bought()) == 5


def test_odd_texts_are_accepted(root, voyage, embed):
    write(
        root, {"blank.md": "\n# A\n", "wide.txt": "x\n" * 2000 + "漢字 " * 300_000, "empty.py": ""}
    )
    assert embed(root).voyage.measure().state == "ready"
    assert {request.status for request in voyage.requests} == {200}
