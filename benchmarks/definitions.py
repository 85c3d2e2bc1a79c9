"""The share of functions, methods and types that Footnote finds, of those that another tool does.

python benchmarks/definitions.py FOLDER... [--language NAME] [--misses]

It needs Universal Ctags, `pip install graphql-core tree-sitter-dart tree-sitter-hcl`, and Node
with TypeScript 5 on its `NODE_PATH`.
"""

import argparse
import ast
import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from html.parser import HTMLParser
from importlib import import_module
from pathlib import Path
from typing import Any

import tree_sitter

from footnote.languages import dialect, language_of
from footnote.syntax.parse import outline

Texts = dict[Path, str]
# The file, the name and the line of each definition.
Tags = Iterator[tuple[Path, str, int]]

CTAGS_LANGUAGES = "c elixir go haskell java kotlin lua php powershell protobuf r ruby rust sql"
CTAGS_KINDS = """
    annotation class enum func function implementation interface message method
    procedure protocol record rpc service singletonMethod struct table talias trait trigger
    type typealias typedef union view
"""
# Ctags takes these for definitions. Each is matched against the name, a tab and the line.
NOT_DEFINED = {
    "Sh": r"\w+=\t",
    "C#": r"(\w+)\t.*where \1\b",
    "haskell": r"(deriving|instance|class|infix[lr]?|family|role|pattern|foreign)\t"
    r"|.*(\t\$\(| '+[A-Z])",
    "kotlin": r"<lambda>|(?!.*\b(fun|class|object|interface|typealias)\b)",
    "lua": r".*\t.*[(,] ?function\(",
    # As in C, what is only declared defines nothing.
    "ObjectiveC": r".*\t(?!typedef[^^]*$)(.*; *(//.*)?$|\s*@property)",
}
TYPESCRIPT = """
const ts = require("typescript");
for (const [path, name, text] of JSON.parse(require("fs").readFileSync(0))) {
  const file = ts.createSourceFile(name, text, ts.ScriptTarget.Latest);
  (function visit(node) {
    const value = node.initializer;
    const isFunction = (n) => ts.isArrowFunction(n) || ts.isFunctionExpression(n);
    const defines = /^(Function|Method|Class|Interface|TypeAlias|Enum)Declaration|[GS]etAccessor/;
    const isDefinition = defines.test(ts.SyntaxKind[node.kind]) || (value && isFunction(value));
    if (node.name?.text && isDefinition) {
      const { line } = file.getLineAndCharacterOfPosition(node.name.getStart(file));
      console.log(JSON.stringify([path, node.name.text, line + 1]));
    }
    ts.forEachChild(node, visit);
  })(file);
}
"""
DART = """
[(class_definition name: (_) @name) (enum_declaration name: (_) @name)
 (extension_declaration name: (_) @name) (mixin_declaration (identifier) @name)
 (type_alias . (type_identifier) @name "=") (function_signature name: (_) @name)
 (getter_signature name: (_) @name) (setter_signature name: (_) @name)
 (constructor_signature (identifier) @name . (formal_parameter_list))
 (constant_constructor_signature (identifier) @name . (formal_parameter_list))
 (factory_constructor_signature (identifier) @name . (formal_parameter_list))]
"""
HCL = "(config_file (body (block (string_lit) @name . (block_start))))"


def ctags(parser: str, texts: Texts) -> Tags:
    command = ["ctags", "--options=NONE", f"--language-force={parser}", "--output-format=json"]
    command += ["--fields=+n", "--extras=-{anonymous}", "--sort=no", "-L", "-", "-f", "-"]
    lines = {path: text.split("\n") for path, text in texts.items()}
    for tag in _json_lines(command, "\n".join(map(str, texts))):
        if tag.get("kind") in CTAGS_KINDS.split():
            path, name, line = Path(tag["path"]), tag["name"], tag["line"]
            if not re.match(NOT_DEFINED.get(parser, "$"), f"{name}\t{lines[path][line - 1]}"):
                yield path, name, line


def python(texts: Texts) -> Tags:
    for path, text in texts.items():
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                yield path, node.name, node.lineno


def typescript(texts: Texts, ending: str = "") -> Tags:
    files = [(str(path), path.name + ending, text) for path, text in texts.items()]
    for path, name, line in _json_lines(["node", "-e", TYPESCRIPT], json.dumps(files)):
        yield Path(path), name, line


class Scripts(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.code = front[1] if (front := re.match(r"(?s)---(\n.*?\n)---", text)) else ""
        self.feed(text)

    def handle_data(self, data: str) -> None:
        if self.cdata_elem == "script":
            self.code += "\n" * (self.getpos()[0] - 1 - self.code.count("\n")) + data


def components(texts: Texts) -> Tags:
    return typescript({path: Scripts(text).code for path, text in texts.items()}, ".ts")


def grammar(name: str, patterns: str, texts: Texts) -> Tags:
    language = tree_sitter.Language(import_module(f"tree_sitter_{name}").language())
    query = tree_sitter.Query(language, patterns)
    for path, text in texts.items():
        root = tree_sitter.Parser(language).parse(text.encode()).root_node
        for node in tree_sitter.QueryCursor(query).captures(root).get("name", ()):
            yield path, (node.text or b"").decode(), node.start_point[0] + 1


def graphql(texts: Texts) -> Tags:
    for path, text in texts.items():
        for node in import_module("graphql").parse(text).definitions:
            if name := getattr(node, "name", None):
                yield path, name.value, name.loc.start_token.line


def tokens(language: str, text: str) -> Iterator[tuple[int, str, str]]:
    found = (
        import_module("pygments.lexers").get_lexer_by_name(language).get_tokens_unprocessed(text)
    )
    return ((start, str(kind), word) for start, kind, word in found)


def lexer(name: str, keywords: str, texts: Texts) -> Tags:
    """The name after each of these keywords, as Pygments tells code from comments and strings."""
    for path, text in texts.items():
        for start, kind, word in tokens(name, text):
            is_keyword = "Keyword" in kind and word.strip() in keywords.split()
            after = re.match(r" *(?!func\b|var\b)(\w+)", text[start + len(word) :][:200])
            if is_keyword and after:
                yield path, after[1], text.count("\n", 0, start) + 1


TOOLS: dict[str, Callable[[Texts], Tags]] = {
    **{name: partial(ctags, name) for name in CTAGS_LANGUAGES.split()},
    "bash": partial(ctags, "Sh"),
    "cpp": partial(ctags, "C++"),
    "csharp": partial(ctags, "C#"),
    "objc": partial(ctags, "ObjectiveC"),
    "python": python,
    **dict.fromkeys(("javascript", "typescript", "tsx"), typescript),
    **dict.fromkeys(("vue", "svelte", "astro"), components),
    "dart": partial(grammar, "dart", DART),
    "terraform": partial(grammar, "hcl", HCL),
    "graphql": graphql,
    "scala": partial(lexer, "scala", "def class trait object"),
    "swift": partial(lexer, "swift", "func class struct enum protocol typealias"),
    "zig": partial(lexer, "zig", "fn"),
}


def _json_lines(command: list[str], given: str) -> Iterator[Any]:
    done = subprocess.run(command, input=given, capture_output=True, text=True, check=True)
    return map(json.loads, filter(None, done.stdout.split("\n")))


def bare(name: str) -> str:
    """Without what tools spell differently: quotes, qualifiers and the rest of a selector."""
    words = re.findall(r"[\w$]+", name.partition(":")[0] if name.endswith(":") else name)
    return "operator" if "operator" in words else words[-1] if words else name


@cache
def code_lines(language: str, text: str) -> set[int]:
    """The lines that Pygments does not take for comments and strings, where Ctags finds samples."""
    line, found = 1, set()
    for _, kind, word in tokens(language, text):
        if word.strip() and not re.search("String|Comment", kind):
            found.add(line + word.count("\n", 0, len(word) - len(word.lstrip())))
        line += word.count("\n")
    return found


def measure(language: str, texts: Texts, show_misses: bool) -> None:
    found = defaultdict(list)
    for path, text in texts.items():
        for definition in outline(text, language_of(path.name)).definitions:
            found[path, bare(definition.name)].append(range(definition.start, definition.end + 1))
            found[path, "MACRO"].append(range(definition.line, definition.line + 1))
    tags = set(TOOLS[language](texts))
    misses = [
        (path, name, line)
        for path, name, line in sorted(tags)
        if not any(line in lines for lines in found[path, bare(name)])
        # Ctags names `TEST(adds) {` after the macro.
        and not (name.isupper() and any(line in lines for lines in found[path, "MACRO"]))
    ]
    quoted = {miss for miss in misses if miss[2] not in code_lines(language, texts[miss[0]])}
    tags, misses = tags - quoted, [miss for miss in misses if miss not in quoted]
    if tags:
        print(f"{language:12}{len(tags):8,}{len(misses):6,}{1 - len(misses) / len(tags):9.2%}")
    for path, name, line in misses if show_misses else ():
        print(
            f"    {path.name}:{line} {name}: {texts[path].split(chr(10))[line - 1].strip()[:100]}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--language", action="append", choices=TOOLS)
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    by_language: dict[str, Texts] = defaultdict(dict)
    for path in sorted(path for folder in arguments.folders for path in folder.rglob("*")):
        if path.is_file() and language_of(path.name).is_source and ".min." not in path.name:
            text = path.read_text("utf-8-sig", "replace")
            by_language[dialect(text, language_of(path.name)).name][path] = text
    print(f"{'':12}{'Defined':>8}{'Lost':>6}{'Found':>9}")
    for language in sorted(arguments.language or TOOLS):
        measure(language, by_language[language], arguments.misses)


if __name__ == "__main__":
    main()
