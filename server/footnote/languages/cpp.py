from footnote.languages.bodies import SIGNED, Braces
from footnote.languages.c import HEADERS, NESTED, without_macros
from footnote.languages.model import SLASHES, Grammar, Language, Naming
from footnote.languages.modules import FileImports

CPP = Language(
    "cpp",
    "cc cpp cxx c++ hh hpp hxx h++ ipp tpp inl cu cuh",
    SLASHES,
    mistaken_for=("c", r"\n(?:namespace[ \n]|template ?<|class \w[^;\n]{0,200}\n| {0,4}public:)"),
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
