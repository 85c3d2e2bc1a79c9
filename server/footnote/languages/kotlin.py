from footnote.languages.bodies import PARAMETERS, Braces
from footnote.languages.model import SLASHES, Grammar, Language, Naming

KOTLIN = Language(
    "kotlin",
    "kt kts",
    SLASHES,
    interpreters="kotlin",
    grammar=Grammar(
        "tree_sitter_kotlin.language",
        "kotlin",
        skip_bodies=Braces("fun " + PARAMETERS, "fun ", "class ", r"object \w", "interface "),
    ),
    shares_with="java",
    naming=Naming(calls_past_variables=True, extension_method=r"\bfun [^(]*\.\w+\("),
)
