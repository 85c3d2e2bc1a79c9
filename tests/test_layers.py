import ast
import subprocess
import sys
from pathlib import Path

from support.files import write

SOURCE = Path(__file__).parents[1] / "server" / "footnote"
ORDER = [
    *("__init__", "errors", "text", "wire", "deadline", "settings", "storage", "git"),
    *("workspace", "syntax", "embeddings", "index", "retrieval", "answers", "team", "engine"),
    *("lsp", "mcp", "cli", "__main__"),
]


def imports():
    for file in SOURCE.rglob("*.py"):
        package = file.relative_to(SOURCE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((package, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((package, [*node.module.split("."), a.name]) for a in node.names)


def test_a_package_imports_only_those_above_it():
    upward = {
        (package, name[1])
        for package, name in imports()
        if name[0] == "footnote" and name[1] in ORDER[ORDER.index(package) + 1 :]
    }
    assert upward == set()


def test_only_the_language_server_knows_lsp():
    assert {package for package, name in imports() if name[0] in ("pygls", "lsprotocol")} == {"lsp"}


def test_a_search_imports_no_sdk_and_no_extra(root):
    write(root, {"a.py": "def needle(): pass\n"})
    command = [sys.executable, "-X", "importtime", "-m", "footnote", "search", "needle"]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "a.py:1" in result.stdout
    assert not loaded & {"anthropic", "voyageai", "psycopg", "mcp", "pygls", "watchdog", "rich"}
