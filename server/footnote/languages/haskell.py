from footnote.languages.model import DASHES, Grammar, Language, Naming
from footnote.languages.modules import F, FileImports


class _Imports(FileImports[F]):
    endings = (".hs", ".hsc")


HASKELL = Language(
    "haskell",
    "hs hsc",
    (*DASHES, "{-"),
    block_comment=("{-", "-}"),
    interpreters="runghc|runhaskell",
    grammar=Grammar("tree_sitter_haskell.language", "haskell", clauses=True),
    naming=Naming(
        bare_calls=True, capitals_are_types=False, extension="instance", exports_methods=True
    ),
    imports=_Imports,
)
