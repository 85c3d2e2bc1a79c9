import re

from footnote.languages import c
from footnote.languages.bodies import SIGNED, Braces
from footnote.languages.model import SLASHES, Grammar, Language, Naming, Piece
from footnote.languages.modules import FileImports

_ENUM = rb"typedef [A-Z_]*(?:ENUM|OPTIONS) ?\([\w ]++, ?(\w++)\)"
# Marks of availability, nullability and Swift names, as in `- (id)init NS_UNAVAILABLE;`.
_MARK = (
    rb"(\n[ \t]*+#.*)|\b(?=(?:NS|UI|CF|OBJC)_|[A-Z_]{0,40}(?:AVAILABLE|DEPRECATED))[A-Z0-9_]++\b"
    rb"(?>\((?>[^()\n]++|\([^()\n]*+\))*+\))?+"
    rb"|\b(?:_+(?:[Nn]ullable|[Nn]onnull)|__kindof)\b"
)


def _without_macros(source: bytes) -> bytes:
    """Directives keep their marks."""
    return c.without_macros(re.sub(_MARK, rb"\1", re.sub(_ENUM, rb"enum \1", source)))


def _wrap(piece: Piece) -> tuple[str, str]:
    if piece.parent_kind != "type":
        return "", ""
    return "@implementation _ " if piece.kind == "function" else "@interface _ ", "\n@end"


OBJC = Language(
    "objc",
    "m mm",
    SLASHES,
    mistaken_for=("c", r"\n(?:@(?:interface|protocol|class|import) |#import )"),
    grammar=Grammar(
        "tree_sitter_objc.language",
        "c/c objc",
        rewrite=_without_macros,
        wrap=_wrap,
        skip_bodies=Braces(SIGNED, *c.NESTED),
        has_defines=True,
        message="message_expression",
    ),
    shares_with="c",
    naming=Naming("linked", headers=c.HEADERS, needs_self=True),
    imports=FileImports,
)
MATLAB = Language(
    "matlab", mistaken_for=("objc", r"\A\s*+(?:%|function\b|classdef\b)"), purpose="other"
)
