"""Nothing goes to Voyage without a yes, and a yes has a limit."""

import asyncio
import json

import pytest

from footnote.base.errors import FootnoteError
from footnote.evidence import gate
from footnote.lsp.consent import NO, YES
from support.files import write
from support.lsp import NO_REPLY, Editor
from support.programs import footnote, footnote_json
from support.voyage import Stall, accept, modules, status_when

PROMPT = "window/showMessageRequest"


def replying(title):
    return {PROMPT: lambda _: title if title in (None, NO_REPLY) else {"title": title}}


@pytest.mark.parametrize("reply", [NO, None, NO_REPLY], ids=["no", "dismissed", "unanswered"])
def test_anything_but_a_yes_sends_nothing(root, voyage, reply):
    write(root, modules(3))
    with Editor(root, replies=replying(reply), settings={"rerankModel": "rerank-3"}) as editor:
        message = editor.wait_for(PROMPT)["message"]
        assert all(word in message for word in ("3 files", "tokens", "$"))
        if reply == NO:
            status_when(editor, "declined")
        assert editor.command("search", query="src step")["passages"]
    assert voyage.requests == []


def test_a_yes_is_remembered_and_saves_keep_it_current(root, voyage):
    write(root, modules(3))
    with Editor(root, replies=replying(YES)) as editor:
        status_when(editor, "ready", done=3)
    with Editor(root) as editor:
        editor.open(root / "src/m0.py", "def never_saved(): ...\n")
        write(root, {"new.py": "def saved_later(): ...\n"})
        status_when(editor, "ready", done=4)
        editor.command("search", query="step")
        assert not editor.params_of(PROMPT)
    assert len(voyage.sent()) == 4
    assert "never_saved" not in str(voyage.requests)


def test_consent_is_for_one_folder(tmp_path, voyage, embed):
    public, private = (write(tmp_path.resolve() / n, modules(3, n)) for n in ("public", "private"))
    engine = embed(public, private, rerank_model="rerank-3")
    found = asyncio.run(engine.search("step value"))
    assert len(found.passages) == 6
    assert len(voyage.sent("rerank")) == 3
    assert "private" not in str(voyage.requests)


def test_withdrawing_in_another_process_stops_an_upload_and_queries(root, voyage):
    write(root, modules(700, size=900))
    voyage.script += [accept, stall := Stall()]
    with Editor(root, replies=replying(YES)) as editor:
        assert stall.reached.wait(90)
        assert footnote("index", "--withdraw", cwd=root).returncode == 0
        stall.release.set()
        status_when(editor, "declined")
        assert editor.command("search", query="src step")["passages"]
    assert len(voyage.requests) == 2


def test_a_folder_ignored_mid_upload_is_not_sent(root, voyage):
    write(root, modules(300, "app", size=900) | modules(300, "zz_private", size=900))
    voyage.script.append(stall := Stall())
    with Editor(root, replies=replying(YES)) as editor:
        assert stall.reached.wait(90)
        already = set(voyage.sent())
        write(root, {".gitignore": "zz_private/\napp/\n"})
        editor.command("status", wait=True)
        stall.release.set()
        status_when(editor, "ready", total=1)
    assert set(voyage.sent()) - already == {"zz_private/\napp/"}


def test_a_folder_ignored_while_a_command_uploads_is_not_sent(root, voyage, embed):
    def ignore_the_rest(reply):
        write(root, {".gitignore": "src/\n"})
        return reply

    voyage.script.append(ignore_the_rest)
    embed(write(root, modules(20)))
    assert len(voyage.requests) == 1
    assert len(voyage.sent()) < 20


def test_credentials_are_masked_in_passages_and_queries(root, voyage, embed):
    token = "ghp_" + "aB3dE5gH7jK9" * 3
    write(root, {"a.py": f'TOKEN = "{token}"\n', "b.py": "TOKEN = None\n", ".env": "MARKER=1\n"})
    asyncio.run(embed(root, rerank_model="rerank-3").search(f"where is token {token}"))
    assert {request.kind for request in voyage.requests} == {"document", "query", "rerank"}
    assert token not in str(voyage.requests)
    assert "MARKER" not in str(voyage.requests)


def test_nothing_is_sent_if_masking_fails_its_check(root, voyage, open_engine, monkeypatch):
    paid = open_engine(write(root, modules(3))).voyage
    paid.allow(root, paid.plan(root))
    monkeypatch.setattr(gate, "_SAMPLE", "|not a secret|")
    gate._scanner.cache_clear()
    with pytest.raises(FootnoteError, match="self-check"):
        paid.fill(root)
    assert voyage.requests == []


def test_a_dry_run_shows_the_cost_and_sends_nothing(root, voyage):
    write(root, modules(2) | modules(30, "generated"))
    shown = footnote("index", "--dry-run", cwd=root).stdout
    assert all(word in shown for word in ("32 files", "tokens", "$", "generated"))
    assert footnote_json("status", cwd=root)["voyage"]["state"] == "asking"
    assert voyage.requests == []


def test_the_plan_names_the_folder_that_holds_the_bulk(root, open_engine):
    bulk = {f"web/out/{path}": text for path, text in modules(30, "api").items()}
    plan = open_engine(write(root, bulk | modules(1, "web") | modules(2))).voyage.plan(root)
    assert [(f.path, f.files) for f in plan.largest_folders] == [("web/out/api", 30), ("src", 2)]
    assert plan.dollars == pytest.approx(plan.tokens * 0.12e-6)


def test_above_the_cap_a_command_needs_a_yes(root, voyage, monkeypatch):
    monkeypatch.setenv("FOOTNOTE_UPLOAD_CAP_TOKENS", "1000")
    write(root, modules(40, "generated"))
    refused = footnote("index", cwd=root)
    assert refused.returncode != 0
    assert "--yes" in refused.stderr
    assert voyage.requests == []
    footnote_json("index", "--yes", cwd=root)
    assert len(voyage.sent()) == 40


def test_above_the_cap_a_consented_workspace_asks_again(root, voyage):
    write(root, modules(2))
    footnote_json("index", cwd=root)
    write(root, modules(40, "generated"))
    with Editor(root, replies=replying(NO_REPLY), settings={"uploadCapTokens": 1000}) as editor:
        status_when(editor, "asking", done=2, total=42)
        assert "40 files" in editor.wait_for(PROMPT)["message"]
        assert len(voyage.sent()) == 2
        [id] = [message["id"] for message in editor.received if message.get("method") == PROMPT]
        editor.send_bytes(
            json.dumps({"jsonrpc": "2.0", "id": id, "result": {"title": YES}}).encode()
        )
        status_when(editor, "ready", done=42)


def test_a_yes_that_overtakes_the_question_is_not_asked_for_again(root, voyage, open_engine):
    paid = open_engine(write(root, modules(3))).voyage
    plan = paid.plan(root)
    paid.refresh()
    paid.allow(root, plan)
    assert not paid.questions
    voyage.wait_until(lambda: len(voyage.bought()) == 3)
    assert not paid.questions


def test_many_small_uploads_cannot_pass_the_cap(root, voyage):
    with Editor(write(root, modules(1)), settings={"uploadCapTokens": 1000}) as editor:
        editor.command("consent", allow=True)
        status_when(editor, "ready")
        for total, file in enumerate(modules(40, "generated").items(), 2):
            write(root, dict([file]))
            status = editor.wait_for(
                "footnote/status",
                lambda s, n=total: (
                    s["voyage"]["total"] == n and s["voyage"]["state"] != "embedding"
                ),
            )
            if status["voyage"]["state"] == "asking":
                break
        editor.wait_for(PROMPT, lambda prompt: "uploadCapTokens" in prompt["message"])
    assert 500 < sum(map(len, voyage.sent()[1:])) / 3.5 < 1100


def test_a_yes_to_one_large_folder_is_no_yes_to_the_next(root, voyage, open_engine):
    engine = open_engine(write(root, modules(40, "first")), upload_cap_tokens=1000)
    engine.voyage.allow(root, engine.voyage.plan(root))
    write(root, {".gitignore": "first/\n"})
    asyncio.run(engine.reindex())
    engine.voyage.fill(root)
    write(root, modules(30, "second"))
    asyncio.run(engine.reindex())
    with pytest.raises(FootnoteError, match="uploadCapTokens"):
        engine.voyage.fill(root)
    assert voyage.sent() == ["first/"]
