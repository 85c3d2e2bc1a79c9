from footnote.languages.bodies import SIGNED, Braces
from footnote.languages.model import SLASHES, Grammar, Language, Naming, in_class

JAVA = Language(
    "java",
    "java",
    SLASHES,
    grammar=Grammar(
        "tree_sitter_java.language", "java", 8, wrap=in_class, skip_bodies=Braces(SIGNED, "public ")
    ),
    naming=Naming(calls_past_variables=True),
)
