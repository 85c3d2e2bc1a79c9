import posixpath
import re
import sys

from footnote.languages.bodies import MAX_PASSES
from footnote.languages.model import HASH, Grammar, Language, Naming
from footnote.languages.modules import F, FileImports, Guess, Package, ancestors, on_search_path

_FUNCTION = (
    rb"\n([ \t]*+)(?:async )?def .*+(?>(?<!:)\n\1[ \t)].*+){0,60}+(?<=:)\n"
    rb'(?>[ \t]++r?"""(?>[^"\\]++|\\.|\\\n|"(?!""))*+"""\n)?+'
    rb"(?P<body>(?>(?>[ \t]*+(?:#.*+)?\n)*+\1[ \t].*+\n)++)"
)
_INDENT = rb"(?>[ \t]*+(?:#.*+)?\n)*+([ \t]*+)"
_RESUMES = rb"\s*+(?:[\w@#]|\Z)"


class _Imports(FileImports[F]):
    endings = (".py", "/__init__.py", ".pyi", "/__init__.pyi")

    def locate(self, source: F, module: str) -> F | Guess[F] | Package[F] | None:
        project = self.project
        name = module.lstrip(".")
        path = name.replace(".", "/")
        if dots := len(module) - len(name):
            return self._module(source, posixpath.join(source.folder, *[".."] * (dots - 1), path))
        if name.partition(".")[0] in sys.stdlib_module_names:
            return None

        def is_outermost(file: F) -> bool:
            """Inside a package, the file would need that package's name in front."""
            above = file.path[: file.path.rindex(path)]
            return not above or not project.first(file, f"{above}__init__.py")

        files = filter(is_outermost, project.ending_with(source, path, self.endings))
        if found := on_search_path(source, path, files):
            return found
        folders = (posixpath.join(folder, path) for folder in (*ancestors(source.folder), "src"))
        return next(filter(None, (project.folder(source, folder) for folder in folders)), None)

    def submodule(self, package: F | Package[F], name: str) -> F | Package[F] | None:
        if isinstance(package, Package):
            return self._module(package.importer, posixpath.join(package.folder, name))
        if posixpath.basename(package.path).startswith("__init__."):
            return self._module(package, posixpath.join(package.folder, name))
        return None

    def _module(self, source: F, path: str) -> F | Package[F] | None:
        return self.at(source, path.rstrip("/")) or self.project.folder(source, path)


def _without_bodies(source: bytes) -> bytes:
    functions, first_indent, resumes = map(re.compile, (_FUNCTION, _INDENT, _RESUMES))
    kept: list[bytes] = []
    copied = position = 0
    budget = MAX_PASSES * len(source)
    while budget > 0 and (function := functions.search(source, position)):
        body = function["body"]
        start, end = function.span("body")
        budget -= len(body)
        position = start - 1
        in_string = (body.count(b'"""') | body.count(b"'''")) & 1
        if in_string or b"def " in body or b"class " in body:
            continue
        if (indent := first_indent.match(body)) and resumes.match(source, end):
            # One statement on the last line keeps the function's end where it was.
            kept += source[copied:start], b"\n" * (body.count(b"\n") - 1), indent[1], b"pass\n"
            copied, position = end, end - 1
    return b"".join((*kept, source[copied:]))


PYTHON = Language(
    "python",
    "py pyi pyw bzl",
    HASH,
    files="sconstruct|sconscript",
    interpreters="python|pypy|uvx?|pipx",
    folder_files=("__init__",),
    test_files=("/conftest.py",),
    grammar=Grammar("tree_sitter_python.language", "python", skip_bodies=_without_bodies),
    naming=Naming(
        "scoped",
        built_in=("typing", "typing_extensions", "collections", "collections.abc"),
        needs_self=True,
        declares_fields=False,
        assigns_fields=True,
        has_submodules=True,
    ),
    imports=_Imports,
)
