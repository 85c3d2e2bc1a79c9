from footnote.languages.bodies import SIGNED, Braces
from footnote.languages.model import SLASHES, Grammar, Language, Naming
from footnote.languages.modules import FileImports

HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inl", ".ipp", ".tpp")
NESTED = ("#define", "typedef ", r"struct \w++\s?[:{]", r"union \w++\s?\{", r"enum[ \w]*+\s?[:{]")


def without_macros(source: bytes) -> bytes:
    from footnote.languages.c import macros

    return macros.without_macros(source)


C = Language(
    "c",
    "c h",
    SLASHES,
    grammar=Grammar(
        "tree_sitter_c.language",
        "c/c",
        rewrite=without_macros,
        skip_bodies=Braces(SIGNED + r"|= |struct (?:\w++ )?", *NESTED),
        has_defines=True,
    ),
    naming=Naming("linked", headers=HEADERS, has_methods=False, needs_self=True),
    imports=FileImports,
)
