from footnote.languages.model import DASHES, Grammar, Language, Naming
from footnote.languages.modules import F, FileImports


class _Imports(FileImports[F]):
    endings = (".lua", "/init.lua")

    def is_local(self, source: F, module: str) -> bool:
        # The search path can give any file any name.
        return True


LUA = Language(
    "lua",
    "lua",
    DASHES,
    interpreters="lua|luajit",
    folder_files=("init",),
    grammar=Grammar("tree_sitter_lua.language", "lua"),
    naming=Naming(capitals_are_types=False),
    imports=_Imports,
)
