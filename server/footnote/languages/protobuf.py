from footnote.languages.model import SLASHES, Language, Naming, Rule, Scanner
from footnote.languages.modules import FileImports

PROTOBUF = Language(
    "protobuf",
    "proto",
    SLASHES,
    scanner=Scanner(
        rules=(
            Rule(
                "type",
                r"(?:message|enum|service)\s++(?P<name>\w++)(?=\s*+\{)",
                ("top", "members"),
                opens="members",
            ),
            Rule("function", r"rpc\s++(?P<name>\w++)", ("members",)),
            Rule("import", r'import\s++(?:\w++\s++)?"(?P<name>[^"]++)"'),
        ),
        end=r"[;}]",
        # The names of fields refer to nothing.
        variables=(r"\b(?P<name>\w++)\s*+=",),
    ),
    naming=Naming(capitals_are_types=False),
    imports=FileImports,
)
