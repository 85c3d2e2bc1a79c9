"""`footnote team publish`, `list` and `remove`."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from footnote.base.errors import FootnoteError
from footnote.team import publish
from support.files import write
from support.postgres import query
from support.programs import footnote, footnote_json

TABLES = "repositories", "files", "documents", "term_counts"
TOKEN = "ghp_" + "aB3dE5gH7jK9" * 3


def everything(url):
    return str([query(url, f"SELECT * FROM {table}") for table in TABLES])


def stored(url):
    """What must not depend on the way by which a commit was reached."""
    return (
        query(
            url, "SELECT path, start_line, content, terms, embedding FROM documents ORDER BY 1, 2"
        ),
        query(url, "SELECT * FROM files ORDER BY path"),
        query(url, "SELECT * FROM term_counts ORDER BY term"),
        query(url, "SELECT name, commit, files, documents FROM repositories"),
    )


def test_publish_list_and_remove(billing, url, root):
    published = footnote_json("team", "publish", cwd=billing.root)
    assert (published["repository"], published["files"]) == ("acme/billing", 3)
    [(content, metadata)] = query(
        url, "SELECT content, metadata FROM documents WHERE path = 'src/refunds.py'"
    )
    assert content == "def issue_refund(payment):\n    return -payment.amount"
    assert metadata == {
        "repository": "acme/billing",
        "commit": billing.head,
        "path": "src/refunds.py",
        "startLine": 1,
        "endLine": 2,
        "title": "issue_refund",
        "url": f"https://github.com/acme/billing/blob/{billing.head}/src/refunds.py#L1-L2",
    }
    listed = footnote("team", "list", cwd=root).stdout
    assert "acme/billing" in listed
    assert billing.head[:7] in listed

    assert footnote("team", "remove", "acme/billing", cwd=root).returncode == 0
    assert everything(url) == "[[], [], [], []]"
    assert "not published" in footnote("team", "remove", "acme/billing", cwd=root).stderr


def test_only_changes_are_written_and_the_result_equals_a_fresh_publish(
    billing, team, url, postgres, connect, monkeypatch
):
    monkeypatch.setattr(publish, "FILES_PER_COPY", 2)
    untouched = "SELECT id, xmin::text FROM documents WHERE path = 'src/invoices.py'"
    team.publish(billing.root)
    before = query(url, untouched)
    billing.git("mv", "README.md", "GUIDE.md")
    binary = {"logo": b"\0\1", "form.PDF": "%PDF-1.4\n"}
    billing.commit({"src/refunds.py": "def cancel_refund():\n    pass\n"} | binary)
    published = team.publish(billing.root)
    assert (published.changed_files, published.removed_files, published.skipped_files) == (2, 1, 2)
    assert query(url, untouched) == before
    assert team.publish(billing.root).changed_files == 0
    connect(fresh := postgres.new_database()).publish(billing.root)
    assert stored(url) == stored(fresh)
    assert team.search("prorate", 1, []).passages[0].origin.commit == billing.head


def test_readers_see_the_old_commit_until_the_new_one_is_whole(billing, team, url):
    team.publish(billing.root)
    old, before = billing.head, stored(url)
    billing.commit({"src/refunds.py": "def issue_refund(): ...\n", "z.py": "def refund(): ...\n"})

    def look_and_fail(done, total):
        found = team.search("issue refund", 1, []).passages[0]
        assert (found.origin.commit, "payment" in found.text) == (old, True)
        if done == total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        team.publish(billing.root, look_and_fail)
    assert stored(url) == before


def test_publishers_may_start_together_on_an_empty_database(billing, url, connect):
    with ThreadPoolExecutor() as threads:
        results = list(threads.map(lambda _: connect(url).publish(billing.root), range(3)))
    assert sorted(result.changed_files for result in results) == [0, 0, 3]


def test_nothing_excluded_uncommitted_or_secret_is_stored(repository, team, url, tmp_path):
    remote = f"https://robot:{TOKEN}@github.com/acme/app.git"
    files = {
        "app.py": f'KEY = "{TOKEN}"\n',
        ".env": "MARKER=1\n",
        ".gitignore": "build/\n",
        "build/out.py": "MARKER = 2\n",
        "lib/.footnoteignore": "private.py\n",
        "lib/private.py": "MARKER = 3\n",
        "node_modules/a/index.js": "MARKER\n",
        "late.py": "MARKER = 4\n",
    }
    app = repository("app", files, remote)
    (app.root / "link.py").symlink_to(write(tmp_path, {"MARKER.py": "MARKER"}) / "MARKER.py")
    app.commit({})
    (app.root / "lib/.footnoteignore").unlink()
    write(app.root, {"app.py": "MARKER = 5\n", "new.py": "MARKER", ".footnoteignore": "late.py\n"})
    team.publish(app.root)
    paths = {path for (path,) in query(url, "SELECT path FROM files")}
    assert paths - {"lib/.footnoteignore"} == {"app.py", ".gitignore"}
    assert not any(secret in everything(url) for secret in ("MARKER", TOKEN, "robot"))


def test_files_as_people_save_them(repository, team):
    text = "# Café\n\nDie Größe der Warteschlange für Aufträge ist begrenzt.\n"
    files = {
        "crlf.md": text.replace("\n", "\r\n"),
        "utf16.md": text.encode("utf-16"),
        "it's a \\ 100% #1\t.md": text,
    }
    team.publish(repository("docs", files).root)
    for path in files:
        [passage] = team.read("acme/docs", path, None, None).passages
        assert (passage.text, passage.end_line) == (text.rstrip(), 3)
    assert passage.uri.endswith("/it%27s%20a%20%5C%20100%25%20%231%09.md?plain=1#L1-L3")


def test_two_spellings_of_a_remote_are_one_repository(billing, team):
    team.publish(billing.root)
    billing.git("remote", "set-url", "origin", "git@github.com:Acme/Billing")
    team.publish(billing.root)
    assert [repository.name for repository in team.repositories()] == ["acme/billing"]


def test_a_folder_is_published_alone(billing, team):
    assert team.publish(billing.root / "src").repository == "acme/billing/src"
    [passage] = team.read("acme/billing/src", "refunds.py", 2, 2).passages
    assert passage.uri.endswith(f"/{billing.head}/src/refunds.py#L2-L2")
    assert team.search("refund", 5, [billing.root]).passages == ()


def test_a_mistake_is_refused_and_changes_nothing(billing, repository, root, team, url):
    team.publish(billing.root)
    before = stored(url)
    other = repository("other", {"a.py": "a = 1\n"})
    with pytest.raises(FootnoteError, match="is taken"):
        team.publish(other.root, name="acme/billing")
    with pytest.raises(FootnoteError, match="not in a git repository"):
        team.publish(root)
    other.git("checkout", "-q", "--orphan", "unborn")
    with pytest.raises(FootnoteError, match="no commit yet"):
        team.publish(other.root)
    with pytest.raises(FootnoteError, match="Nothing was published"):
        team.publish(billing.commit({".footnoteignore": "*\n"}).root)
    assert stored(url) == before
