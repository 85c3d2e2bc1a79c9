"""Roles, outages, passwords, the schema, and the recipes in the manual."""

import re
import secrets
import socket
from pathlib import Path

import psycopg
import pytest

from footnote.base.errors import FootnoteError
from footnote.voyage.models import Model
from support.files import write
from support.home import home_variables
from support.postgres import PASSWORD, free_port, query
from support.programs import footnote, footnote_json
from support.voyage import modules

MANUAL = Path(__file__).parents[2] / "docs" / "team.md"


def recipe(word):
    blocks = re.findall(r"```sql\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    return next(block for block in blocks if word in block)


@pytest.fixture
def role(url):
    """Sets up the manual's roles, and gives the URL of one."""
    suffix = secrets.token_hex(4)  # Roles belong to the server, which tests share.
    statements = re.sub(r"\bfootnote_\w+", rf"\g<0>_{suffix}", recipe("CREATE ROLE"))
    query(url, statements.replace("'…'", f"'{PASSWORD}'"))
    return lambda name: url.replace("admin:", f"footnote_{name}_{suffix}:")


def colleague(tmp_path, name, **env):
    (home := tmp_path / name).mkdir()
    return home_variables(home) | env


def test_a_reader_searches_but_cannot_publish(billing, role, connect):
    connect(role("publisher")).publish(billing.root)
    reader = connect(role("reader"))
    assert reader.search("prorate", 1, []).passages[0].path == "src/invoices.py"
    for change in (lambda: reader.publish(billing.root), lambda: reader.remove("acme/billing")):
        with pytest.raises(FootnoteError, match="does not allow this role"):
            change()
    assert reader.status().repositories == 1


def test_a_colleagues_first_index_makes_no_voyage_call(root, tmp_path, role, voyage):
    write(root, modules(5))
    footnote_json("index", cwd=root, env={"FOOTNOTE_TEAM_URL": role("publisher")})
    reader = colleague(tmp_path, "reader", FOOTNOTE_TEAM_URL=role("reader"))
    footnote_json("index", cwd=root, env=reader | {"FOOTNOTE_UPLOAD_CAP_TOKENS": "1"})
    assert len(voyage.requests) == 1

    write(root, modules(1, "new"))
    bought = footnote("index", cwd=root, env=reader)
    assert (bought.returncode, "team" in bought.stderr) == (0, False)
    assert len(voyage.sent()) == 6


def test_vectors_bought_during_an_outage_are_shared_later(root, url, voyage):
    down = {"FOOTNOTE_TEAM_URL": f"postgresql://127.0.0.1:{free_port()}/team"}
    result = footnote("index", cwd=write(root, modules(5)), env=down)
    assert (result.returncode, result.stderr.count("not being shared")) == (0, 1)
    footnote_json("index", cwd=root)
    assert query(url, "SELECT count(*) FROM shared_vectors") == [(5,)]
    assert len(voyage.sent()) == 5


def test_what_was_once_excluded_is_neither_shared_nor_fetched(root, tmp_path, url, voyage):
    def index(folder, **env):
        return footnote_json("index", cwd=folder, env=env)["voyage"]

    index(write(root, modules(1) | {".footnoteignore": "mine/\ntheirs/"}))
    index(write(tmp_path / "a", modules(2, "mine")), FOOTNOTE_TEAM_URL="")
    index(write(tmp_path / "b", modules(3, "theirs")), **home_variables(tmp_path / "colleague"))
    write(root, modules(2, "mine") | modules(3, "theirs") | {".footnoteignore": ""})
    assert index(root)["held"] == 3
    assert query(url, "SELECT count(*) FROM shared_vectors") == [(4,)]


@pytest.mark.parametrize("listens", [False, True], ids=["down", "silent"])
def test_answers_go_on_locally_and_say_so(root, listens):
    write(root, modules(1))
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listens:
            server.listen()
        url = f"postgresql://me:{PASSWORD}@127.0.0.1:{server.getsockname()[1]}/team"
        env = {"FOOTNOTE_TEAM_URL": url, "FOOTNOTE_TEAM_DEADLINE_SECONDS": "0.5"}
        answer = footnote_json("ask", "src step?", cwd=root, env=env)
        status = footnote_json("status", cwd=root, env=env)
    assert answer["passages"][0]["path"] == "src/m0.py"
    assert any("team database" in notice for notice in answer["notices"])
    assert "team database" in status["team"]["error"]
    assert PASSWORD not in f"{answer} {status}"


def test_a_slow_query_is_given_up_and_shared_vectors_stay_in_use(billing, team, url, connect):
    team.publish(billing.root)
    team.put_vectors(model := Model("voyage-code-4"), bought := {b"key": b"v" * 1024})
    hasty = connect(url, deadline=0.3)
    with psycopg.connect(url) as blocker:
        blocker.execute("LOCK documents")
        with pytest.raises(FootnoteError, match="did not answer in time"):
            hasty.search("prorate", 1, [])
    assert hasty.get_vectors(model, [b"key"]) == bought


def test_a_cut_connection_is_replaced(billing, team, url):
    team.publish(billing.root)
    cut = """SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
        WHERE application_name = 'footnote' AND datname = current_database()"""
    assert query(url, cut) == [(True,)]
    assert team.search("prorate", 1, []).passages


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("postgresql://admin:hunter2@127.0.0.1:{}/postgres", "refused the user or the password"),
        ("host=127.0.0.1 port={} user=admin password=hunter2", "refused the user or the password"),
        ("postgresql://admin:x@hunter2@127.0.0.1:{}/postgres", "not a valid"),
        ("postgresql://admin:hunter2/x@127.0.0.1:{}/postgres", "not a valid"),
        ("postgresql://admin:hunter2%zz@127.0.0.1:{}/postgres", "not a valid"),
        ("postgresql://127.0.0.1:hunter2/postgres", "not a valid"),
        ("host=127.0.0.1 port={} dbname=postgresql://admin:hunter2", "not a valid"),
        ("mysql://admin:hunter2@127.0.0.1:{}/postgres", "not a valid"),
        ("host=127.0.0.1 port={} password=x hunter2", "not a valid"),
    ],
)
def test_the_password_is_never_shown(postgres, connect, form, cause):
    status = connect(form.format(postgres.port)).status()
    assert cause in status.error
    assert "hunter2" not in repr(status)


def test_a_newer_schema_is_left_alone(billing, team, url):
    team.publish(billing.root)
    query(url, "UPDATE footnote_schema SET version = 99")
    for use in (team.repositories, lambda: team.publish(billing.root)):
        with pytest.raises(FootnoteError, match="newer Footnote"):
            use()


def test_another_programs_tables_are_left_alone(billing, team, url, connect):
    query(url, "CREATE TABLE documents AS SELECT 1; CREATE SCHEMA code")
    with pytest.raises(FootnoteError, match="a schema of its own"):
        team.publish(billing.root)
    own = connect(f"{url}?options=-csearch_path%3Dcode,public")
    own.publish(billing.root)
    assert own.search("prorate", 1, []).passages
    assert query(url, "SELECT * FROM public.documents") == [(1,)]


def test_documents_can_be_partitioned(billing, team, url):
    team.publish(billing.root)
    query(url, recipe("PARTITION BY"))
    team.publish(billing.commit({"tax.py": "def add_sales_tax(): ...\n"}).root)
    assert query(url, "SELECT count(*) FROM documents_billing WHERE path = 'tax.py'") == [(1,)]
    assert team.search("prorate", 1, []).passages[0].path == "src/invoices.py"
    assert team.search("sales tax", 1, []).passages[0].path == "tax.py"
