from footnote.languages.bodies import SIGNED, Braces
from footnote.languages.model import SLASHES, Grammar, Language, Naming
from footnote.languages.modules import FileImports

HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inl", ".ipp", ".tpp")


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
        8,
        rewrite=without_macros,
        skip_bodies=Braces(SIGNED + r"|= |struct (?:\w++ )?", "#define", "enum {"),
        has_defines=True,
    ),
    naming=Naming("linked", headers=HEADERS, has_methods=False, needs_self=True),
    imports=FileImports,
)
