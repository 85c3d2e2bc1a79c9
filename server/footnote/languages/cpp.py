from footnote.languages.bodies import SIGNED, Braces
from footnote.languages.c import HEADERS, NESTED, without_macros
from footnote.languages.model import SLASHES, Grammar, Language, Naming
from footnote.languages.modules import FileImports

# The grammar reads nearly all of C too, so a false alarm does little harm.
_NOT_C = (
    r"\n(?:[ \t]{0,8}+(?:namespace[ \n]|template ?<|using [\w: ]++[;=]|enum class |virtual "
    r"|constexpr |(?:public|private|protected):)|class \w++\s*+(?:[{:;]|\w++\s*+[{:])"
    r"|#include <[a-z_]++>"
    r"|struct \w++\s*+(?:final\b|:|\{[^{}]*+(?<=[)t] )\{)|\w[^\n/\":]*+(?<=[\w>])::\w)"
)

CPP = Language(
    "cpp",
    "cc cpp cxx c++ hh hpp hxx h++ ipp tpp inl cu cuh",
    SLASHES,
    mistaken_for=("c", _NOT_C),
    grammar=Grammar(
        "tree_sitter_cpp.language",
        "c/c cpp",
        rewrite=without_macros,
        skip_bodies=Braces(SIGNED + "|= ", *NESTED, "class ", "public:", r"using \w++ ="),
        has_defines=True,
    ),
    shares_with="c",
    naming=Naming("linked", headers=HEADERS),
    imports=FileImports,
)
