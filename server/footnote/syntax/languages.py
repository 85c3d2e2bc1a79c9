"""The languages that are parsed. Adding one takes a row here and a file in `queries/`."""

import re
from dataclasses import dataclass, replace

SLASHES = ("//", "/*")
HASH = ("#",)
DASHES = ("--",)


@dataclass(frozen=True)
class Language:
    name: str
    # File extensions, without the dot, or whole file names.
    endings: str
    # What a comment line starts with.
    comments: tuple[str, ...]
    # How far below the root of the syntax tree a definition may start. Less is faster.
    depth: int
    # Files of `queries/`, joined. The default is the language's own name.
    queries: str = ""
    # The grammar's module and function. The default is `tree_sitter_<name>.language`.
    grammar: str = ""
    # Languages of one family can use each other's definitions.
    family: str = ""
    # What may be added to the name of an imported module to give its file. With nothing here,
    # imports name namespaces instead, which files declare.
    modules: tuple[str, ...] = ()
    # Neighbours of one name are one definition: clauses, or a signature and its body.
    clauses: bool = False
    # For speed only (see `bodies.py`): a pattern for what precedes a function's opening brace,
    # and the strings, separated by "|", that could start a definition inside its body.
    body_after: str = ""
    nested: str = ""


# The end of a signature, and a parameter list with all that may follow it on its line.
_SIGNED = r"\)[^\n(){};]{0,200}+(?:\n[ \t]*+)?"
_PARAMETERS = r"[^\n({]{0,200}+\((?>[^(){}]|\([^(){}]{0,200}+\)){0,600}+\)[^\n{]{0,200}+"
_JS_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts")
_JS = Language(
    "javascript", "js jsx mjs cjs", SLASHES, 14, "ecmascript javascript", family="js",
    modules=(*_JS_ENDINGS, *(f"/index{ending}" for ending in _JS_ENDINGS)),
    body_after=r"\)(?>:[^\n(){};]{0,200}+| =>)?+ ?+",
    nested="function|=> {| = (| = async|class |return {\n",
)  # fmt: skip
_TS = replace(
    _JS, name="typescript", endings="ts mts cts", depth=12, queries="ecmascript typescript",
    grammar="tree_sitter_typescript.language_typescript", clauses=True,
)  # fmt: skip

_ROWS = (
    Language(
        "python", "py pyi pyw bzl SConstruct SConscript", HASH, 8,
        modules=(".py", "/__init__.py", ".pyi", "/__init__.pyi"),
    ),
    _JS,
    _TS,
    replace(_TS, name="tsx", endings="tsx", grammar="tree_sitter_typescript.language_tsx"),
    Language("go", "go", SLASHES, 4, body_after=r"\n(?:func|var|\)) .*(?=\{\n)"),
    Language(
        "rust", "rs", SLASHES, 8, modules=(".rs", "/mod.rs"),
        body_after=r"fn [^{};]{0,1000}+", nested="fn ",
    ),
    Language("java", "java", SLASHES, 8, family="jvm", body_after=_SIGNED, nested="public "),
    Language(
        "c", "c h", SLASHES, 8, family="c", modules=("",),
        body_after=_SIGNED + r"|= |struct (?:\w++ )?", nested="#define|enum {",
    ),
    Language(
        "cpp", "cc cpp cxx c++ hh hpp hxx h++ ipp tpp inl cu cuh", SLASHES, 14, "c cpp",
        family="c", modules=("",), body_after=_SIGNED + "|= ", nested="public:",
    ),
    Language(
        "csharp", "cs csx", SLASHES, 10, grammar="tree_sitter_c_sharp.language",
        body_after=_SIGNED, nested="public ",
    ),
    Language("ruby", "rb rake gemspec ru Rakefile Gemfile", HASH, 16, modules=(".rb", "")),
    Language(
        "php", "php phtml", (*SLASHES, "#"), 7, grammar="tree_sitter_php.language_php",
        body_after=_SIGNED, nested=" function |\tfunction |?>|<<<",
    ),
    Language(
        "kotlin", "kt kts", SLASHES, 8, family="jvm",
        body_after="fun " + _PARAMETERS, nested="fun ",
    ),
    Language("swift", "swift", SLASHES, 8, body_after="func " + _PARAMETERS, nested="func "),
    Language(
        "scala", "scala sc sbt", SLASHES, 10, family="jvm",
        body_after="def " + _PARAMETERS + "(?<== )", nested="def ",
    ),
    Language("lua", "lua", DASHES, 9, modules=(".lua", "/init.lua")),
    Language("bash", "sh bash bats zsh ksh", HASH, 5, modules=("", ".bash")),
    Language("elixir", "ex exs", HASH, 9, clauses=True),
    Language("haskell", "hs hsc", (*DASHES, "{-"), 5, modules=(".hs", ".hsc"), clauses=True),
    Language(
        "zig", "zig", ("//",), 10, modules=("", ".zig"),
        body_after="fn " + _PARAMETERS, nested="fn ",
    ),
)  # fmt: skip
LANGUAGES = {row.name: row for row in _ROWS}

_BY_ENDING = {
    **{ending: row.name for row in LANGUAGES.values() for ending in row.endings.split()},
    **dict.fromkeys(("md", "markdown", "mdx"), "markdown"),
    "rst": "restructuredtext",
}
_INTERPRETERS = {
    **dict.fromkeys(("sh", "bash", "dash", "zsh", "ksh", "bats"), "bash"),
    **{name: name for name in ("python", "ruby", "php", "lua", "elixir")},
    "node": "javascript",
}
SCRIPTED = frozenset(_INTERPRETERS.values())
_SHEBANG = re.compile(rf"#![^\n]{{0,200}}?\b({'|'.join(_INTERPRETERS)})[\d.]*(?!\S)")
_CPP_ONLY = re.compile(r"\n(?:namespace[ \n]|template ?<|class \w[^;\n]{0,200}\n| {0,4}public:)")


def language_of(path: str) -> str:
    """A key of `LANGUAGES`, "markdown", "restructuredtext" or "text"."""
    ending = path.rpartition("/")[2].rpartition(".")[2]
    return _BY_ENDING.get(ending) or _BY_ENDING.get(ending.lower(), "text")


def is_code(language: str) -> bool:
    return language in LANGUAGES


def family_of(language: str) -> str:
    row = LANGUAGES.get(language)
    return row.family if row and row.family else language


def dialect(text: str, language: str) -> str:
    """The language, corrected by what a path cannot tell: C++ in a `.h` file, or a shebang."""
    if language == "c" and _CPP_ONLY.search("\n" + text):
        return "cpp"
    if language == "text" and (shebang := _SHEBANG.match(text)):
        return _INTERPRETERS[shebang[1]]
    return language
