"""Names and permalinks come from a remote's address, and its credentials never do."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnote.git.checkout import Remote, parse_remote
from footnote.git.permalinks import permalink, with_lines

GITHUB = Remote("acme/app", "https://github.com/acme/app")


@pytest.mark.parametrize(
    ("url", "remote"),
    [
        ("https://github.com/acme/app.git", GITHUB),
        ("https://github.com/acme/app/", GITHUB),
        ("https://secret@github.com/acme/app", GITHUB),
        ("https://me:se/cr@et@github.com/acme/app.git?token=secret", GITHUB),
        ("git@github.com:acme/app.git", GITHUB),
        ("ssh://git@github.com:2222/acme/app.git", GITHUB),
        ("git@github.com-work:acme/app.git", GITHUB),
        ("ssh://git@ssh.github.com:443/acme/app.git", GITHUB),
        ("https://dev.azure.com/acme/shop/_git/app", Remote("acme/shop/_git/app")),
        ("http://git.example:3000/a/b/c.git", Remote("a/b/c", "http://git.example:3000/a/b/c")),
        ("/srv/git/app.git", Remote("app")),
        ("../app/.git", Remote("app")),
        ("C:\\src\\app", Remote("app")),
        ("file:///srv/app", Remote("app")),
        ("https://github.com/acme/app?user=me@secret.example/x", None),
        ("ext::ssh -i secret host %S app", None),
    ],
)
def test_remote(url, remote):
    assert parse_remote(url) == remote


@given(st.sampled_from(["https://", "ssh://"]), st.text("@:/#?%\\ .a1"), st.text("@:/#?%\\ .a1"))
def test_no_password_survives(scheme, before, after):
    url = f"{scheme}me:{before}secret{after}@github.com/acme/app.git"
    assert parse_remote(url) in (GITHUB, None)


@pytest.mark.parametrize(
    ("host", "ending"),
    [
        ("github.com", "blob/abc/a%20b.py#L3-L4"),
        ("gitlab.example.com", "-/blob/abc/a%20b.py#L3-4"),
        ("bitbucket.org", "src/abc/a%20b.py#lines-3:4"),
        ("codeberg.org", "src/commit/abc/a%20b.py#L3-L4"),
    ],
)
def test_permalink(host, ending):
    link = permalink(f"https://{host}/acme/app", "abc", "a b.py", 1, 9)
    assert with_lines(link, 3, 4) == f"https://{host}/acme/app/{ending}"
