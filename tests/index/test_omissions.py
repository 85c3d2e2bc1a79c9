"""What the rules leave out is known by name."""

from footnote.index.updater import Index
from footnote.settings import Settings
from footnote.workspace.exclusion import Kind
from support.files import write


def test_the_excluded_entries_are_kept_current(root):
    write(root, {".gitignore": "out/", ".footnoteignore": "b.pem", "out/a.py": "", "b.pem": ""})
    index = Index(Settings(), True, lambda: None)
    index.add_root(root)

    def excluded():
        index.catch_up(None)
        entries = index.folders[root].state.excluded.items()
        return {path: (exclusion.kind, exclusion.is_folder) for path, exclusion in entries}

    try:
        first = {"out": (Kind.GIT, True), "b.pem": (Kind.FOOTNOTEIGNORE, False)}
        first[".footnoteignore"] = Kind.RULE_FILE, False
        assert excluded() == first
        write(root, {"prod.tfvars": "", "out/b.py": ""})
        assert excluded() == first | {"prod.tfvars": (Kind.CREDENTIALS, False)}
        (root / "prod.tfvars").unlink()
        assert excluded() == first
    finally:
        index.close()
