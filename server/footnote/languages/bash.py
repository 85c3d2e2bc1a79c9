import re

from footnote.languages.model import HASH, Grammar, Language, Naming
from footnote.languages.modules import F, FileImports


class _Imports(FileImports[F]):
    endings = ("", ".bash")


def _tests_as_functions(source: bytes) -> bytes:
    def function(header: re.Match[bytes]) -> bytes:
        return b"\n%b() {" % b"_".join([b"test", *re.findall(rb"\w+", header[1])])

    return re.sub(rb"\n@test ([^\n{]{1,200}+)\{", function, b"\n" + source)[1:]


BASH = Language(
    "bash",
    "sh bash bats zsh ksh",
    HASH,
    interpreters="(?:ba|da|a|z|k)?sh|bats",
    test_files=(".bats",),
    masking="config",
    grammar=Grammar("tree_sitter_bash.language", "bash", rewrite=_tests_as_functions),
    naming=Naming(commands=True),
    imports=_Imports,
)
