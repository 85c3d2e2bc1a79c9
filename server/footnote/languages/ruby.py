from footnote.languages.model import HASH, Grammar, Language, Naming
from footnote.languages.modules import F, FileImports


class _Imports(FileImports[F]):
    endings = (".rb", "")


RUBY = Language(
    "ruby",
    "rb rake gemspec ru",
    HASH,
    files="rakefile|gemfile",
    interpreters="j?ruby",
    grammar=Grammar("tree_sitter_ruby.language", "ruby"),
    naming=Naming(bare_calls=True, calls_past_variables=True),
    imports=_Imports,
)
