"""The callers that Footnote finds, against those of jedi or the TypeScript checker.

python benchmarks/callers.py {python,typescript} FOLDER... [--targets N] [--keep FOLDER] [--misses]

It needs `pip install jedi`, or Node with TypeScript 5 on its `NODE_PATH`.
"""

import argparse
import ast
import json
import random
import re
import subprocess
import sysconfig
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from footnote.navigate import callers
from footnote.navigate.codebase import Codebase, SourceFile, Symbol
from footnote.navigate.resolve.resolver import Resolver
from workbench import leave_home, open_engine, print_row

# A name in code: its path, line and text, whether it is called, and the path, line and name of each
# definition that the other tool gives it.
Use = tuple[str, int, str, bool, list[tuple[str, int, str]]]

TYPESCRIPT = """
const ts = require("typescript"), { relative, dirname, resolve } = require("path");
const [paths, names] = JSON.parse(require("fs").readFileSync(0));
const wanted = new Set(names), projects = new Map();
for (const path of paths) {
  const config = ts.findConfigFile(dirname(resolve(path)), ts.sys.fileExists);
  projects.set(config, [...(projects.get(config) ?? []), resolve(path)]);
}
const place = (node) => {
  const file = node.getSourceFile();
  const { line } = file.getLineAndCharacterOfPosition(node.getStart());
  return [relative(".", file.fileName), line + 1, node.text ?? "default"];
};
for (const [config, files] of projects) {
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
  const options = config && ts.getParsedCommandLineOfConfigFile(config, {}, host)?.options;
  const settings = { target: ts.ScriptTarget.Latest, ...options, traceResolution: false };
  const program = ts.createProgram(files, settings);
  const checker = program.getTypeChecker();
  function visit(node) {
    if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return;
    if (!ts.isIdentifier(node) && !ts.isPrivateIdentifier(node)) {
      return void ts.forEachChild(node, visit);
    }
    const isMember = ts.isPropertyAccessExpression(node.parent) && node.parent.name === node;
    const whole = isMember ? node.parent : node, outer = whole.parent;
    const isCall = outer.tagName === whole
      || ((ts.isCallExpression(outer) || ts.isNewExpression(outer)) && outer.expression === whole);
    if (!isCall && !wanted.has(node.text)) return;
    let symbol = ts.isShorthandPropertyAssignment(outer)
      ? checker.getShorthandAssignmentValueSymbol(outer) : checker.getSymbolAtLocation(node);
    if (symbol?.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
    const found = (symbol?.declarations ?? []).map((each) => place(each.name ?? each));
    if (wanted.has(node.text) || found.some(([, , name]) => wanted.has(name))) {
      console.log(JSON.stringify([...place(node), isCall, found]));
    }
  }
  for (const file of files) visit(program.getSourceFile(file));
}
"""


def checker(root: Path, paths: list[str], names: list[str]) -> Iterator[Use]:
    command, given = ["node", "-e", TYPESCRIPT], json.dumps([paths, names])
    lines = subprocess.check_output(command, input=given, text=True, cwd=root).splitlines()
    return map(json.loads, lines)


def jedi(root: Path, paths: list[str], names: list[str]) -> Iterator[Use]:
    tool = import_module("jedi")
    # No installed package, which could be another copy of the project.
    project = tool.Project(root, sys_path=[root / "src", root, sysconfig.get_path("stdlib")])
    trees = {path: ast.parse((root / path).read_bytes()) for path in paths}
    aliases = (n for tree in trees.values() for n in ast.walk(tree) if isinstance(n, ast.alias))
    wanted = {*names, *(alias.asname for alias in aliases if alias.name in names)} - {None}
    for path, tree in trees.items():
        script = None
        called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
        for node in ast.walk(tree):
            name = getattr(node, "attr", None) or getattr(node, "id", None)
            if name in wanted and isinstance(node, ast.expr):
                script = script or tool.Script(
                    path=root / path, project=project, environment=tool.InterpreterEnvironment()
                )
                try:
                    found = script.goto(node.end_lineno, node.end_col_offset, follow_imports=True)
                except Exception:  # It has faults of its own.
                    found = []
                places = [
                    (str(each.module_path).removeprefix(f"{root}/"), each.line, each.name)
                    for each in found
                ]
                yield path, node.end_lineno or 0, str(name), node in called, places


TOOLS = {"python": (jedi, (".py",)), "typescript": (checker, (".ts", ".tsx", ".mts"))}


def targets_in(sources: list[SourceFile], count: int) -> list[Symbol]:
    """Functions, methods and classes outside tests, but for those that no name calls."""
    symbols = {
        (source.path, d.symbol): Symbol(source, d)
        for source in sources
        for d in source.outline.definitions
        if source.is_source
        and (d.kind == "function" or f"class {d.name}" in source.code[d.line - 1])
        and re.fullmatch(r"(?!__.*__|constructor)[\w$#]+", d.name)
    }
    return random.Random(0).sample(list(symbols.values()), min(count, len(symbols)))


def measure(root: Path, codebase: Codebase, arguments: argparse.Namespace) -> None:
    tool, endings = TOOLS[arguments.language]
    numbers = codebase.snapshot.live_files.nonzero()[0].tolist()
    rows = sorted((path, n) for n, _, path in codebase.paths(numbers) if path.endswith(endings))
    sources = {path: codebase.source(number) for path, number in rows}
    targets = targets_in(list(sources.values()), arguments.targets)
    kept = arguments.keep / f"{root.name}-{arguments.targets}.json"
    if not kept.exists():
        names = sorted({target.definition.name for target in targets})
        kept.write_text(json.dumps(list(tool(root, list(sources), names))))

    def caller(path: str, line: int) -> tuple[str, int]:
        return path, sources[path].holder(line).definition.start

    # By the path and the symbol of what they call, or refer to in any way.
    calling: dict[tuple[str, str], dict[tuple[str, int], int]] = defaultdict(dict)
    referring = defaultdict(set)
    resolved = set()
    for path, line, name, is_call, found in json.loads(kept.read_text()):
        resolved |= {(path, line, name)} if found else set()
        for home, at, defined in found:
            if home in sources and (d := sources[home].holder(at).definition).name == defined:
                referring[home, d.symbol].add(caller(path, line))
                if is_call and not (path == home and d.start <= line <= d.end):
                    calling[home, d.symbol].setdefault(caller(path, line), line)

    counts: Counter[str] = Counter()

    def show(label: str, target: Symbol, path: str, line: int) -> None:
        if arguments.misses:
            code = sources[path].code[line - 1].strip()[:90]
            print(f"  {label} {target.source.path}:{target.definition.symbol} {path}:{line} {code}")

    def judge(group: str, target: Symbol, call: callers.Call) -> None:
        place = call.source.path, call.line
        if caller(*place) in referring[target.source.path, target.definition.symbol]:
            counts[f"{group} true"] += 1
        elif (*place, call.name) in resolved:
            counts[f"{group} false"] += 1
            if group != "possible":
                show(f"false-{group}", target, *place)
        else:
            counts[f"{group} unknown"] += 1

    for target in targets:
        true = calling[target.source.path, target.definition.symbol]
        every = callers.every_call(codebase, Resolver(codebase), target)
        found = {caller(c.source.path, c.line): c for c in every if c.source.path in sources}
        for key, line in true.items():
            counts["callers"] += 1
            counts["found"] += key in found
            counts["found as certain"] += key in found and found[key].is_sure
            if key not in found:
                show("lost", target, key[0], line)
        for call in found.values():
            judge("certain" if call.is_sure else "possible", target, call)
        some, test, _ = callers.callers_and_test(codebase, Resolver(codebase), target)
        sent = [call for call in (*some, test) if call and call.source.path in sources]
        for call in sent:
            judge("sent", target, call)
        counts["called"] += bool(true)
        counts["served"] += any(caller(call.source.path, call.line) in true for call in sent)

    def share(part: str, *wholes: str) -> str:
        return f"{counts[part] / max(1, sum(counts[whole] for whole in wholes)):.1%}"

    def verdicts(group: str) -> str:
        kinds = [f"{group} {verdict}" for verdict in ("true", "false", "unknown")]
        return " / ".join(share(kind, *kinds) for kind in kinds)

    shares = [share("found", "callers"), share("found as certain", "callers")]
    shares += [verdicts("certain"), verdicts("sent"), share("served", "called")]
    print_row(root.name, f"{counts['callers']:,}", *shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=TOOLS)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--targets", type=int, default=200)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the other tool's results")
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    judged = [f"{group}: true / false / unknown" for group in ("Certain", "Sent")]
    print_row("", "Callers", "Found", "As certain", *judged, "Gets a true one")
    with tempfile.TemporaryDirectory() as scratch:
        leave_home(scratch)
        arguments.keep = arguments.keep or Path(scratch)
        for root in map(Path.resolve, arguments.folders):
            with open_engine(root) as engine:
                measure(root, Codebase(engine.retriever().snapshot), arguments)


if __name__ == "__main__":
    main()
