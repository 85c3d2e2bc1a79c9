import ast
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

from support.files import write

SOURCE = Path(__file__).parents[1] / "server" / "footnote"
ORDER = """
    base __init__ languages git.permalinks evidence git.run workspace.notebooks workspace.files
    workspace.patterns git.config workspace git syntax index search navigate voyage context
    answers team doctor wiring
    engine lsp mcp cli __main__
""".split()  # noqa: SIM905
FRONT_ENDS = {"lsp", "mcp", "cli"}
MODULES = {
    ".".join(file.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): file
    for file in SOURCE.rglob("*.py")
}


@cache
def imports():
    """Pairs of a module and a dotted name that it imports, in a function or for typing too."""
    pairs = []
    for module, file in MODULES.items():
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                pairs += [(module, alias.name) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                pairs += [(module, f"{node.module}.{alias.name}") for alias in node.names]
    return pairs


def own_imports():
    for module, name in imports():
        if name.startswith("footnote."):
            name = name.removeprefix("footnote.")
            yield module, name if name in MODULES else name.rpartition(".")[0] or "__init__"


def layer(module):
    return next(name for name in ORDER if f"{module}.".startswith(f"{name}."))


def test_a_package_imports_only_those_above_it():
    place = {module: ORDER.index(layer(module)) for module in MODULES}
    assert {pair for pair in own_imports() if place[pair[1]] > place[pair[0]]} == set()


def test_front_ends_import_only_the_engine():
    used = {layer(imported) for module, imported in own_imports() if layer(module) in FRONT_ENDS}
    assert used - FRONT_ENDS == {"__init__", "base", "engine"}


def test_no_imports_form_a_circle():
    graph = TopologicalSorter()
    for module, imported in own_imports():
        graph.add(module, imported)
    assert len(list(graph.static_order())) > 100


def test_only_the_language_server_knows_lsp():
    knowing = (module for module, name in imports() if name.startswith(("pygls", "lsprotocol")))
    assert set(map(layer, knowing)) == {"lsp"}


def test_a_search_imports_no_sdk_and_no_extra(root):
    write(root, {"a.py": "def needle(): pass\n"})
    command = [sys.executable, "-X", "importtime", "-m", "footnote", "search", "needle"]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "a.py:1" in result.stdout
    assert not loaded & {"anthropic", "voyageai", "psycopg", "mcp", "pygls", "watchdog", "rich"}
