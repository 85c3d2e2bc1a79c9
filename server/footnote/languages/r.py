from footnote.languages.model import ANYWHERE, HASH, Language, Naming, Rule, Scanner

_QUOTED = r"""(?P<name>"[^"]++"|'[^']++')"""
_NAME = r"""(?:(?P<scope>[\w.$]+)\$)?(?P<name>[\w.]++|`[^`]++`|"[^"]++"|'[^']++')"""
_GETS = r"\s*+(?:<<?-|=(?!=))\s*+"
_CLASS = r"(?:\w++::)?(?:R6Class|setRefClass|setClass|new_class|ggproto)\b"

R = Language(
    "r",
    "r",
    HASH,
    files=r"\.rprofile",
    interpreters="Rscript",
    scanner=Scanner(
        rules=(
            Rule(
                "function", rf"{_NAME}(?={_GETS}(?:[\w.]++{_GETS})?(?:function\b|\\\())", ANYWHERE
            ),
            Rule("type", rf"{_NAME}(?={_GETS}{_CLASS})", ANYWHERE),
            Rule("variable", rf"{_NAME}(?={_GETS})"),
            Rule("type", rf"(?={_CLASS}\(\s*+{_QUOTED})"),
            Rule("function", rf"(?=(?:setGeneric|setMethod|test_that)\(\s*+{_QUOTED})"),
        ),
        # A line that ends in an operator goes on.
        end=r"[;,]|(?<![-+*/|&=~%>\s])[ \t]*+\n(?!\s{0,200}+(?:\{|else\b))",
        strings=(
            r"""(?P<code>`[^`\n]*+`)|[rR](?<!\w.)(?P<quote>["'])(?P<dashes>-*+)[(\[{]"""
            r"""[\s\S]*?(?:[)\]}](?P=dashes)(?P=quote)|\Z)"""
            r"""|"(?>[^"\\]++|\\[\s\S])*+"?|'(?>[^'\\]++|\\[\s\S])*+'?"""
        ),
        name=r"(?<![\w.])(?!\d)[\w.]++",
        dot=r"[$@]",
    ),
    naming=Naming(letter=r"[\w.]", capitals_are_types=False),
)
