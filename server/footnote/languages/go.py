import posixpath
import re

from footnote.languages.bodies import Braces
from footnote.languages.model import SLASHES, Grammar, Language, Naming, Piece
from footnote.languages.modules import F, Imports, Package, ancestors


class _Imports(Imports[F]):
    def find(self, source: F, module: str) -> Package[F] | None:
        project = self.project
        for manifest in project.called("go.mod"):
            name = re.search(r"(?m)^module\s+\"?([^\s\"]+)", manifest.text)
            if name and f"{module}/".startswith(f"{name[1]}/"):
                folder = posixpath.join(manifest.folder, module[len(name[1]) + 1 :])
                if package := project.folder(manifest, folder):
                    return package
        # With no `go.mod` in the workspace, the end of the import path may still name a folder.
        names = module.split("/")
        manifests = (project.first(source, f, ("/go.mod",)) for f in ancestors(source.folder))
        if "." not in names[0] or any(manifests):
            return None
        folders = ("/".join(names[first:]) for first in range(1, len(names)))
        return next(filter(None, (project.folder(source, folder) for folder in folders)), None)


def _wrap(piece: Piece) -> tuple[str, str]:
    if not piece.kind or not piece.line.startswith(("\t", " ")):
        return "", ""
    if piece.parent_kind:
        return "type _ interface {", "\n}"
    return "type (" if piece.kind == "type" else "var (", "\n)"


GO = Language(
    "go",
    "go",
    SLASHES,
    folder_files=("main",),
    test_files=("_test.go",),
    grammar=Grammar(
        "tree_sitter_go.language",
        "go",
        wrap=_wrap,
        skip_bodies=Braces(r"\n(?:func|var|\)) .*(?=\{\n)", "\ttype "),
    ),
    naming=Naming(
        "scoped",
        needs_self=True,
        collections_have_methods=False,
        implicit_interfaces=True,
        shares_folder=True,
    ),
    imports=_Imports,
)
