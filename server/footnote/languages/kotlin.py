import re

from footnote.languages.bodies import PARAMETERS, Braces
from footnote.languages.model import SLASHES, Grammar, Language, Naming, nested

_SHORT_TYPE = r"((?:class|object|interface)\b[^\n{}]{0,300}+)(" + nested("{", "}", r"\n") + ")"


def _with_semicolons(source: bytes) -> bytes:
    """The grammar needs a member to end before the brace that closes its type."""

    def ended(found: re.Match[bytes]) -> bytes:
        body = _with_semicolons(found[2][:-1]).rstrip()
        return found[1] + body + (b"}" if body.endswith((b"{", b";", b"->")) else b";}")

    return re.sub(_SHORT_TYPE.encode(), ended, source)


def _rewrite(source: bytes) -> bytes:
    """The grammar also trips on `get` as an infix call, `$$"` and an annotated annotation."""
    source = source.replace(b"} get ", b"} to ").replace(b"annotation class", b"class")
    source = re.sub(rb'\$\$"(?!")[^"\n]*+"', b'""', source)
    return _with_semicolons(source)


KOTLIN = Language(
    "kotlin",
    "kt kts",
    SLASHES,
    interpreters="kotlin",
    grammar=Grammar(
        "tree_sitter_kotlin.language",
        "kotlin",
        rewrite=_rewrite,
        skip_bodies=Braces("fun " + PARAMETERS, "fun ", "class ", r"object \w", "interface "),
    ),
    shares_with="java",
    naming=Naming(calls_past_variables=True, extension_method=r"\bfun [^(]*\.\w+\("),
)
