from footnote.languages.bodies import PARAMETERS, Braces
from footnote.languages.model import SLASHES, Grammar, Language

SCALA = Language(
    "scala",
    "scala sc sbt",
    SLASHES,
    interpreters="scala|scala-cli",
    grammar=Grammar(
        "tree_sitter_scala.language",
        "scala",
        10,
        skip_bodies=Braces("def " + PARAMETERS + "(?<== )", "def "),
    ),
    shares_with="java",
)
