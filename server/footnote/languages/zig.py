from footnote.languages.bodies import PARAMETERS, Braces
from footnote.languages.model import Grammar, Language, Naming
from footnote.languages.modules import F, FileImports


class _Imports(FileImports[F]):
    endings = ("", ".zig")

    def is_local(self, source: F, module: str) -> bool:
        # The build file can give any file any name.
        return module != "std"


ZIG = Language(
    "zig",
    "zig",
    ("//",),
    grammar=Grammar(
        "tree_sitter_zig.language",
        "zig",
        skip_bodies=Braces(
            "fn " + PARAMETERS, "fn ", "test ", "struct", "enum", "union", "opaque {", "error ?{"
        ),
    ),
    naming=Naming(capitals_are_types=False),
    imports=_Imports,
)
