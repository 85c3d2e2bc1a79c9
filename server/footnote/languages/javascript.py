import posixpath
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from footnote.languages.bodies import Braces
from footnote.languages.model import SLASHES, Grammar, Language, Naming, Piece, in_class
from footnote.languages.modules import F, FileImports, Guess, Project

if TYPE_CHECKING:
    from footnote.languages.node_projects import Projects

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts")
# TypeScript names a module by the file that it will be compiled to.
_SOURCES = {
    ".js": (".ts", ".tsx", ".js", ".jsx", ".d.ts"),
    ".jsx": (".tsx", ".jsx"),
    ".mjs": (".mts", ".mjs", ".d.mts"),
    ".cjs": (".cts", ".cjs", ".d.cts"),
}
_STATEMENT = r"\s*(?:export|const|let|var|(?:async )?function|[\w$]+\.[\w$.]+ =)\b"
_BUILT = r"^(?:\./)?(?:[^/]+/(?:esm/|cjs/|types/|src/)?)?([^.]+).*"
_NESTED = (
    *("function", "class ", r"type \w++ ?[=<]", r"interface \w", r"enum \w"),
    # An arrow function that is given a name or a title, and a method of an object.
    r"[=:]\s*+(?:[(<]|async\b|[\w$]++ ?=>"
    r"|[\w.]++(?:<[^\n(]{0,200}+)?\(\s*+(?:\(|async\b|[\w$]++ ?=>))",
    r"\(['\"][^\n]{0,300}=>",
    r"[\n{,][ \t]*+(?:async |get |set |\*)?(?!if|for\b|while|switch)[\w$]++[(<]"
    r"[^;{]{0,400}+(?:(?<=[\w>\])] )|(?<=[()]))\{",
)


class _Imports(FileImports[F]):
    endings = (*_ENDINGS, *(f"/index{ending}" for ending in _ENDINGS), ".vue", "/index.vue")

    def __init__(self, project: Project[F]) -> None:
        super().__init__(project)
        self._shared: dict[object, Any] = {}

    def _projects(self, source: F) -> "Projects[F]":
        from footnote.languages.node_projects import Projects

        return Projects(self.project, source, self._shared)

    def locate(self, source: F, module: str) -> F | Guess[F] | None:
        if module.startswith("."):
            return self._file(source, posixpath.join(source.folder, module))
        projects = self._projects(source)
        config, is_included = projects.config
        places = config.places(module) if config else []
        if found := next(filter(None, (self._file(source, path) for path in places)), None):
            return found if is_included else Guess(found)
        if targets := projects.private(module):
            paths = [target for target in targets if target.startswith(".")]
            entries = [(projects.manifest[0], paths)] if paths else projects.entries(targets[0])
            return self._entry(source, entries)
        if entries := projects.entries(module):
            return self._entry(source, entries) or self._usual(source, module)
        return None if config and config.maps(module) else self._usual(source, module)

    def is_local(self, source: F, module: str) -> bool:
        is_alias = module.startswith((".", "@/", "~", "#", "$"))
        return is_alias or bool(self._projects(source).entries(module))

    def spellings(self, source: F) -> list[str]:
        stem = posixpath.basename(source.path).partition(".")[0]
        named = self._projects(source).names()
        return [
            posixpath.basename(source.folder) if stem == "index" and source.folder else stem,
            *(name for name in named if self.locate(source, name) in (source, Guess(source))),
        ]

    def _file(self, source: F, path: str) -> F | None:
        stem, ending = posixpath.splitext(path)
        if ending in _SOURCES and not source.path.endswith(tuple(_SOURCES)):
            return self.project.first(source, stem, _SOURCES[ending])
        whole = self.project.first(source, path, ("", *self.endings) if ending else self.endings)
        return whole or self.project.first(source, stem, _SOURCES.get(ending, ()))

    def _entry(self, source: F, entries: list[tuple[str, list[str]]]) -> F | Guess[F] | None:
        """What a manifest leads to. Conditions, such as `browser`, may leave a choice."""

        def files(paths: Iterable[tuple[str, str]]) -> list[F]:
            found = (self._file(source, posixpath.join(*path)) for path in paths)
            return sorted(dict.fromkeys(filter(None, found)), key=lambda f: ".d." in f.path)

        paths = [(folder, path) for folder, paths in entries for path in paths]
        if found := files(paths):
            return Guess(found[0]) if any(".d." not in f.path for f in found[1:]) else found[0]
        # What is built is not indexed, but its source mostly lies in the same place under `src`.
        found = files((folder, re.sub(_BUILT, r"src/\1", path)) for folder, path in paths)
        return Guess(found[0]) if found else None

    def _usual(self, source: F, module: str) -> Guess[F] | None:
        """Where a bundler's alias, or a package that is not built yet, mostly leads."""
        path = re.sub(r"\.[cm]?[jt]sx?$", "", module)
        alias = re.match(r"[@~#$]\w*/|#", path)
        inner = path[alias.end() :] if alias else path
        paths = [tail for tail in (path, inner) if "/" in tail]
        if self.is_local(source, module):
            package, _, rest = inner.partition("/")
            paths += [f"{package}/{folder}{rest}".rstrip("/") for folder in ("src/", "lib/", "")]
        endings = ("", *self.endings) if "." in posixpath.basename(path) else self.endings
        found = (f for path in paths for f in self.project.ending_with(source, path, endings))
        return next((Guess(file) for file in found if file is not source), None)


def _wrap(piece: Piece) -> tuple[str, str]:
    if not piece.parent_kind or re.match(_STATEMENT, piece.line):
        return "", ""
    if piece.parent_kind != "type" and piece.kind == "function" and piece.name.isidentifier():
        return "_ = {", "\n}"
    return in_class(piece)


GRAMMAR = Grammar(
    "tree_sitter_javascript.language",
    "ecmascript javascript",
    wrap=_wrap,
    skip_bodies=Braces(r"\)(?>:[^\n(){};]{0,200}+| =>)?+ ?+", *_NESTED),
)
JAVASCRIPT = Language(
    "javascript",
    "js jsx mjs cjs",
    SLASHES,
    interpreters="node|nodejs|zx",
    built_as=("js",),
    folder_files=("index",),
    grammar=GRAMMAR,
    shares_with="javascript",
    naming=Naming(
        "scoped",
        ambient=".d.",
        letter=r"[\w$]",
        # A test's title, and a member of an object.
        unbound=r"""\s*+(?:(?:describe|suite|it|test)\(|['"]|[\w$.]+\.NAME\b"""
        r"|(?:async |get |set |\*)?NAME\??\s*+[(:<])",
        # Functions are passed to others, as in `const Row = memo(() => ...)`.
        local_kinds=("function", "variable", "module"),
        needs_self=True,
        assigns_fields=True,
        has_exports=True,
    ),
    imports=_Imports,
)
