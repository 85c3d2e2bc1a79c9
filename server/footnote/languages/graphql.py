from footnote.languages.model import HASH, Language, Naming, Rule, Scanner

_DESCRIPTION = r'(?:"[^"]*+"\s*+)?'
_KEYWORDS = "type|interface|input|enum|union|scalar|directive|extend|schema|query|mutation|fragment"

GRAPHQL = Language(
    "graphql",
    "graphql graphqls gql",
    HASH,
    scanner=Scanner(
        rules=(
            Rule(
                "type",
                rf"{_DESCRIPTION}(?:extend\s++)?(?:type|interface|input|enum|union|scalar)"
                r"\s++(?P<name>\w++)",
                opens="members",
            ),
            Rule(
                "function",
                rf"{_DESCRIPTION}(?:query|mutation|subscription|fragment|directive)"
                r"\s++@?(?P<name>\w++)",
            ),
            Rule(
                "variable", rf"{_DESCRIPTION}(?P<name>\w++)(?=\s*+[(:])", ("members",), end=r"[\n,]"
            ),
        ),
        end=rf'\}}|\n(?=[ \t]*+(?:"|(?:{_KEYWORDS}|subscription)\s))',
        dot="(?!)",
        has_labels=True,
    ),
    naming=Naming(needs_self=True),
)
