"""Links to lines of a file at one commit, in the ways of the common code hosts."""

from urllib.parse import quote, urlsplit

from footnote.languages import language_of

# A word in the host's name, then how it spells a file, its lines and a commit. The last is GitHub.
_HOSTS = (
    ("gitlab", "-/blob", "L{}-{}", "-/commit"),
    ("bitbucket", "src", "lines-{}:{}", "commits"),
    ("codeberg", "src/commit", "L{}-L{}", "commit"),
    ("gitea", "src/commit", "L{}-L{}", "commit"),
    ("forgejo", "src/commit", "L{}-L{}", "commit"),
    ("", "blob", "L{}-L{}", "commit"),
)


def permalink(home: str, commit: str, path: str, start: int, end: int) -> str:
    """`home` is the repository's own page, and `path` starts at its top."""
    # Hosts render prose, and a rendered page has no lines to link to.
    plain = "?plain=1" if language_of(path).purpose == "prose" else ""
    return with_lines(f"{home}/{_host(home)[1]}/{commit}/{quote(path)}{plain}", start, end)


def commit_link(home: str, commit: str, path: str | None) -> str:
    """The commit's page, or that of one file as it was then."""
    if path:
        return permalink(home, commit, path, 1, 1).partition("#")[0]
    return f"{home}/{_host(home)[3]}/{commit}"


def with_lines(link: str, start: int, end: int) -> str:
    """The same file and commit, at other lines. A notebook's page shows cells, and no lines."""
    page = link.partition("#")[0]
    return page if language_of(page).has_cells else f"{page}#{_host(link)[2].format(start, end)}"


def _host(link: str) -> tuple[str, str, str, str]:
    name = urlsplit(link).hostname or ""
    return next(host for host in _HOSTS if host[0] in name)
