import re

from footnote.languages.model import DASHES, Grammar, Language, Naming
from footnote.languages.modules import F, FileImports


class _Imports(FileImports[F]):
    endings = (".hs", ".hsc")


def _without_directives(source: bytes) -> bytes:
    """The grammar passes over all that follows an `#else`."""
    return re.sub(rb"\n# *(?:if|el|endif).*", b"\n", source)


HASKELL = Language(
    "haskell",
    "hs hsc",
    (*DASHES, "{-"),
    block_comment=("{-", "-}"),
    interpreters="runghc|runhaskell",
    grammar=Grammar(
        "tree_sitter_haskell.language", "haskell", clauses=True, rewrite=_without_directives
    ),
    naming=Naming(
        bare_calls=True, capitals_are_types=False, extension="instance", exports_methods=True
    ),
    imports=_Imports,
)
