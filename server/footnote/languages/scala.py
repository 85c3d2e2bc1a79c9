from footnote.languages.model import SLASHES, Grammar, Language

SCALA = Language(
    "scala",
    "scala sc sbt",
    SLASHES,
    interpreters="scala|scala-cli",
    grammar=Grammar("tree_sitter_scala.language", "scala"),
    shares_with="java",
)
