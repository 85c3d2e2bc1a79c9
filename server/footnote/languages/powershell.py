from footnote.languages.model import ANYWHERE, Language, Naming, Rule, Scanner, nested

_ATTRIBUTES = rf"(?>{nested('[', ']')}\s*+)*+"
_STRING = r'"(?>[^"`$]++|`[\s\S]|\$' + nested("(", ")") + r'|\$)*+"?'

POWERSHELL = Language(
    "powershell",
    "ps1 psm1 psd1",
    ("<#", "#"),
    block_comment=("<#", "#>"),
    interpreters="pwsh|powershell",
    scanner=Scanner(
        rules=(
            Rule(
                "function",
                r"(?i)(?:function|filter|workflow|configuration)\s++(?:(?:global|script|local|private):)?"
                r"(?P<name>[^\s(){};=|]++)(?=\s*+[({])",
                ANYWHERE,
            ),
            Rule(
                "type",
                rf"(?i){_ATTRIBUTES}(?:class|enum)\s++(?P<name>\w++)(?=\s*+[:{{])",
                ANYWHERE,
                opens="members",
            ),
            Rule(
                "function",
                rf"(?i)(?>(?:hidden|static)\s++|{nested('[', ']')}\s*+)*+(?P<name>\w++)(?=\s*+\()",
                ("members",),
            ),
            Rule("function", r"""(?i)It\s++(?P<name>"[^"]++"|'[^']++')""", ANYWHERE),
            Rule("variable", r"(?i)\$(?:script:|global:)?(?P<name>\w++)(?=\s*+=)"),
        ),
        end=r";|(?<!`)\n(?!\s{0,200}+[({:])",
        strings=(
            r"(?P<code>`[\s\S]|\$\{[^{}\n]*+\}|\w#)"
            rf"""|@(?P<quote>["'])[ \t]*+\n[\s\S]*?(?:(?<=\n)(?P=quote)@|\Z)|'[^']*+'?|{_STRING}"""
        ),
        interpolation=r"\$\([^()]*+\)",
        # Not a variable or a parameter.
        name=r"(?<![\w$-])[^\W\d][\w-]*+",
        dot=r"\.|\]::",
    ),
    naming=Naming(letter=r"[\w-]", bare_calls=True, commands=True, needs_self=True),
)
