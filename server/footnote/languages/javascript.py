import posixpath
import re

from footnote.languages.bodies import Braces
from footnote.languages.model import SLASHES, Grammar, Language, Naming, Piece, in_class
from footnote.languages.modules import F, FileImports

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts")
_STATEMENT = r"\s*(?:export|const|let|var|(?:async )?function|[\w$]+\.[\w$.]+ =)\b"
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

    def locate(self, source: F, module: str) -> F | None:
        # TypeScript names a module by the file that it will be compiled to.
        stem, ending = posixpath.splitext(module)
        path = stem if ending in self.endings else module
        # A component is imported by its whole name.
        endings = self.endings if ending in ("", *_ENDINGS) else ("", *self.endings)
        if module.startswith("."):
            return self.project.first(source, posixpath.join(source.folder, path), endings)
        paths = [path] if "/" in path else []
        if alias := re.match(r"[@~#$]\w*/|#", path):
            paths.append(path[alias.end() :])
        if self.is_local(source, module):
            # A package of the same repository, by the usual places of its entry point.
            package, _, inner = (paths[-1] if alias else path).partition("/")
            paths += [f"{package}/{folder}{inner}".rstrip("/") for folder in ("src/", "lib/", "")]
        elif alias:
            paths = [path for path in paths if "/" in path]
        found = (f for path in paths for f in self.project.ending_with(source, path, endings))
        return next(found, None)

    def is_local(self, source: F, module: str) -> bool:
        if module.startswith((".", "@/", "~", "#", "$")):
            return True
        names = module.split("/")
        package = names[1] if module.startswith("@") and names[1:] else names[0]
        manifests = self.project.called("package.json")
        return any(posixpath.basename(found.folder) == package for found in manifests)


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
        # Functions are passed to others, as in `const Row = memo(() => ...)`.
        local_kinds=("function", "variable", "module"),
        needs_self=True,
        assigns_fields=True,
        has_exports=True,
    ),
    imports=_Imports,
)
