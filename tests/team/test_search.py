"""Asking across repositories."""

import pytest

from footnote.base.errors import FootnoteError
from footnote.evidence.document import Passage
from footnote.index import record
from footnote.search.fusion import interleave
from footnote.team import search, terms
from footnote.team.packed import unpack
from support.claude import Reply, Text, Tool
from support.files import write
from support.lsp import Editor
from support.notebooks import CHURN
from support.postgres import query
from support.programs import footnote, footnote_json
from support.voyage import modules

SHOP = {"cart.py": "def add_to_cart(item):\n    # The invoice comes later.\n    return [item]\n"}


@pytest.fixture
def shop(repository, billing, team):
    """A checkout, beside the published billing repository."""
    team.publish(billing.root)
    return repository("shop", SHOP)


def test_search_fuses_published_and_local_results(shop, billing):
    def first(*arguments):
        return footnote_json("search", *arguments, cwd=shop.root)["passages"][0]

    assert first("prorate invoice")["path"] == "cart.py"
    found = first("prorate invoice", "--team")
    assert (found["repository"], found["commit"]) == ("acme/billing", billing.head)
    assert f"/acme/billing/blob/{billing.head}/src/invoices.py#L" in found["uri"]
    lines = (billing.root / found["path"]).read_text().split("\n")
    assert found["text"] == "\n".join(lines[found["startLine"] - 1 : found["endLine"]])
    assert first("add item to cart", "--team")["path"] == "cart.py"
    assert "acme/billing" in footnote("search", "prorate", "--team", cwd=shop.root).stdout


def test_a_published_notebook_is_found_by_cell_and_linked_as_a_page(shop, repository, team):
    team.publish(repository("study", {"churn.ipynb": CHURN}).root)
    found = footnote_json("search", "def churn_rate", "--team", cwd=shop.root)["passages"][0]
    assert found["text"].endswith("def churn_rate(rows):\n    return rows.left / rows.all")
    assert found["label"].endswith("/churn.ipynb (cell 2)")
    assert found["uri"].endswith("/churn.ipynb")


def test_claude_searches_reads_and_cites_a_published_repository(shop, billing, claude):
    claude.script(
        Reply(Tool("search", query="issue refund")),
        Reply(Tool("read", path="README.md", repository="acme/billing")),
        Reply(Text("By the day.", cite="price * days / 30")),
    )
    with Editor(shop.root) as editor:
        answer = editor.command("ask", question="How is an invoice prorated?")
    assert "price * days / 30" in claude.requests[0].text
    assert "acme/billing" in claude.requests[0].text
    assert "-payment.amount" in claude.requests[1].text
    assert "charges customers" in claude.requests[2].text
    [cited] = answer["references"]
    assert (cited["repository"], cited["commit"]) == ("acme/billing", billing.head)
    assert cited["uri"].endswith(f"/src/invoices.py#L{cited['startLine']}-L{cited['endLine']}")
    assert cited["state"] == "current"


def test_a_checkout_wins_over_its_published_copy(billing, repository, team, tmp_path):
    team.publish(billing.root)
    fork = repository("fork", SHOP)
    fork.git("remote", "add", "upstream", "git@github.com:Acme/Billing")
    billing.git("worktree", "add", "-q", tmp_path / "second")
    for checkout in (billing.root, fork.root, tmp_path / "second"):
        assert team.search("refund customers", 5, [checkout]).passages == ()
    beside_src = team.search("refund customers", 5, [billing.root / "src"]).passages
    assert [passage.path for passage in beside_src] == ["README.md"]


def test_a_checkout_inside_the_workspace_wins_too(billing, team):
    team.publish(billing.root)
    found = footnote_json("search", "refund", "--team", cwd=billing.root.parent)["passages"]
    assert found[0]["path"] == "billing/src/refunds.py"
    assert {passage["repository"] for passage in found} == {None}


def test_published_code_is_searched_from_a_folder_that_is_not_indexed(shop, home):
    [found] = footnote_json("search", "refund", "--team", "--limit", 1, cwd=home)["passages"]
    assert found["repository"] == "acme/billing"


def test_a_search_parses_only_what_another_version_published(billing, team, url, monkeypatch):
    team.publish(billing.root)
    with monkeypatch.context() as patch:
        patch.delattr(record, "extract")
        before = team.search("prorate refund", 5, [])
    assert (len(before.passages) > 1, before.notices) == (True, ())

    query(url, "UPDATE repositories SET packed_version = '0'; UPDATE files SET packed = 'other'")
    assert team.search("prorate refund", 5, []) == before


def test_a_published_file_holds_no_credential_in_its_packed_form(repository, team, url):
    token = "ghp_" + "aB3dE5gH7jK9" * 3
    team.publish(repository("app", {"app.py": f'KEY = "{token}"\n'}).root)
    [(packed,)] = query(url, "SELECT packed FROM files")
    assert unpack(packed)[0].startswith("KEY = ")
    assert token not in f"{unpack(packed)} {team.read('acme/app', 'app.py', None, None)}"


def test_words_of_another_version_get_a_notice(billing, team, root, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(terms, "TERMS_VERSION", "0")
        team.publish(billing.root)
    [notice] = footnote_json("search", "prorate", "--team", cwd=write(root, SHOP))["notices"]
    assert "Another version of Footnote published acme/billing" in notice
    assert team.publish(billing.root).changed_files == 3
    assert team.search("prorate", 1, []).notices == ()


def test_a_long_file_is_read_in_part_and_says_so(repository, team):
    team.publish(repository("long", {"notes.txt": "One line of many.\n" * 10_000}).root)
    found = team.read("acme/long", "./notes.txt", None, None)
    assert f"lines {found.passages[0].end_line + 1}-10000" in found.notices[0]


def test_a_repository_without_a_remote_is_named_after_its_folder(repository, team):
    notes = repository("notes", SHOP, remote=None)
    team.publish(notes.root)
    [found] = team.search("cart", 5, []).passages
    assert found.uri == f"footnote-team:///notes/blob/{notes.head}/cart.py#L1-L3"
    assert team.search("cart", 5, [notes.root]).passages == ()


def test_a_rare_word_is_found_among_common_ones(repository, team):
    files = modules(400) | {"zoo.py": "def step(value):\n    return value + okapi\n"}
    team.publish(repository("many", files).root)
    assert team.search("step value okapi", 3, []).passages[0].path == "zoo.py"
    assert len(team.search("value", 50, []).passages) == 50


def test_passages_of_a_file_too_large_to_fetch_are_true(repository, team, monkeypatch):
    monkeypatch.setattr(search, "LARGEST_WHOLE_FILE", 0)
    text = "class Steps:\n" + "".join(
        f"    def step_{n}(self):\n" + f"        total = {'okapi' if n % 7 else 'zebra'}\n" * 30
        for n in range(40)
    )
    team.publish(repository("large", {"steps.py": text}).root)
    found = team.search("zebra", 20, []).passages
    assert "zebra" in found[0].text
    for passage in found:
        assert (
            passage.text.split("\n") == text.split("\n")[passage.start_line - 1 : passage.end_line]
        )


@pytest.mark.parametrize("text", ["'; DROP TABLE documents; --", "a & !b | c:* %s", "???", "\0x"])
def test_a_query_is_only_text(shop, team, text):
    team.search(text, 5, [])
    with pytest.raises(FootnoteError, match=r"no published file|cannot hold"):
        team.read("acme/billing", text, None, None)
    assert team.search("prorate", 1, []).passages[0].path == "src/invoices.py"


def test_an_empty_database_has_no_results(team, root):
    assert team.search("anything", 5, [write(root, SHOP)]).passages == ()
    assert team.repositories() == []


def test_interleaving_keeps_each_order_and_puts_the_better_list_first():
    def passages(*texts):
        return [Passage(text, "a.py", 1, 1, text) for text in texts]

    weak, strong = passages("cart", "refund"), passages("issue refund", "issue a refund", "other")
    for merged in (
        interleave(weak, strong, "issue refund"),
        interleave(strong, weak, "issue refund"),
    ):
        assert merged[:2] == strong[:2]
        assert [p for p in merged if p in weak] == weak
