from footnote.languages.bodies import SIGNED, TYPED_FUNCTION, Braces
from footnote.languages.model import SLASHES, Grammar, Language, Naming, in_class

CSHARP = Language(
    "csharp",
    "cs csx",
    SLASHES,
    grammar=Grammar(
        "tree_sitter_c_sharp.language",
        "csharp",
        wrap=in_class,
        skip_bodies=Braces(SIGNED, TYPED_FUNCTION),
    ),
    naming=Naming(extension_method=r"\(this "),
)
