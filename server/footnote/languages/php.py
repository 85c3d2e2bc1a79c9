from footnote.languages.bodies import SIGNED, Braces
from footnote.languages.model import SLASHES, Grammar, Language, Naming, Piece
from footnote.languages.modules import F, FileImports, Guess, Namespace, Package


class _Imports(FileImports[F]):
    def find(self, source: F, module: str) -> F | Guess[F] | Package[F] | Namespace[F] | None:
        if module.endswith(".php"):
            return self.locate(source, module)
        return Namespace(source, module.strip("."))


def _wrap(piece: Piece) -> tuple[str, str]:
    if piece.parent_kind:
        return "<?php class _ {", "\n}"
    return "" if "<?" in piece.line and not piece.kind else "<?php ", ""


PHP = Language(
    "php",
    "php phtml",
    (*SLASHES, "#"),
    interpreters="php",
    grammar=Grammar(
        "tree_sitter_php.language_php",
        "php",
        wrap=_wrap,
        skip_bodies=Braces(SIGNED, r"function &?\w", "class ", r"\?>", "<<<"),
    ),
    naming=Naming(needs_self=True),
    imports=_Imports,
)
