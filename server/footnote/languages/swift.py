from footnote.languages.bodies import PARAMETERS, Braces
from footnote.languages.model import SLASHES, Grammar, Language, Naming
from footnote.languages.modules import F, Imports

_NESTED = ("func ", "struct ", "enum ", "class ", "actor ", "protocol ", "typealias ")


class _Imports(Imports[F]):
    def sees(self, source: F, path: str) -> bool:
        # A module is a folder of `Sources`.
        module = path.partition("Sources/")[2].partition("/")[0]
        return module in source.imported_modules or f"Sources/{module}/" in source.path


SWIFT = Language(
    "swift",
    "swift",
    SLASHES,
    interpreters="swift",
    grammar=Grammar(
        "tree_sitter_swift.language", "swift", skip_bodies=Braces("func " + PARAMETERS, *_NESTED)
    ),
    naming=Naming(extension="extension", extension_method=r"\w"),
    imports=_Imports,
)
