from footnote.languages.bodies import SIGNED, TYPED_FUNCTION, Braces
from footnote.languages.model import SLASHES, Grammar, Language, Naming, in_class

_NESTED = ("class ", "enum ", "interface ", "record ", "public ", TYPED_FUNCTION)

JAVA = Language(
    "java",
    "java",
    SLASHES,
    grammar=Grammar(
        "tree_sitter_java.language", "java", wrap=in_class, skip_bodies=Braces(SIGNED, *_NESTED)
    ),
    naming=Naming(calls_past_variables=True),
)
