import posixpath
import re
from functools import cached_property
from itertools import islice

from footnote.languages.bodies import Braces
from footnote.languages.model import SLASHES, Grammar, Language, Naming
from footnote.languages.modules import F, FileImports, ancestors

MOST_CRATES = 500

_ROOTS = ("/lib.rs", "/main.rs")
_PRELUDE = "Result Option Some None Ok Err Box Vec String Default Iterator Send Sync"
_ITEMS = ("fn ", "struct ", "enum ", "trait ", "type ", "impl", "macro_rules")
# Macros such as `cfg_if! { ... }` wrap ordinary items, which an `extern` block may hold too.
_ITEM_MACRO = (
    rb"\n[ \t]*+\w++! ?\{(?=\n\s{0,200}+(?://|#\[|(?:pub|impl|fn|async|struct|enum|mod|use)\b))"
)


class _Imports(FileImports[F]):
    endings = (".rs", "/mod.rs")

    def locate(self, source: F, module: str) -> F | None:
        first, *rest = module.lstrip(".").split(".")
        found: F | None
        if first == "crate":
            roots = (self.project.first(source, f, _ROOTS) for f in ancestors(source.folder))
            found = next(filter(None, roots), source)
        else:
            found = self._step(source, first) or self._crates.get(first)
        for name in rest:
            found = self._step(found, name) if found else None
        return found

    def is_local(self, source: F, module: str) -> bool:
        first = module.partition(".")[0]
        is_known = first in ("crate", "super", "self") or source.binds(first)
        return is_known or self.find(source, first) is not None

    def _step(self, module: F, name: str) -> F | None:
        is_root = f"/{module.path}".endswith(("/mod.rs", *_ROOTS))
        folder = module.folder if is_root else module.path.removesuffix(".rs")
        if name == "super":
            return self.project.first(module, posixpath.dirname(folder), (*self.endings, *_ROOTS))
        if name == "self":
            return module
        # A test or an example is a root too, with its modules beside it.
        folders = [folder] if module.is_source else [folder, module.folder]
        found = (self.at(module, posixpath.join(f, name)) for f in folders)
        return next((file for file in found if file and file is not module), None)

    @cached_property
    def _crates(self) -> dict[str, F | None]:
        """The root of each library, by the name in its manifest."""
        return {
            name[1].replace("-", "_"): self.project.first(found, found.folder, ("/src/lib.rs",))
            for found in islice(self.project.called("Cargo.toml"), MOST_CRATES)
            if (name := re.search(r'(?m)^name ?= ?"([\w-]+)"', found.text))
        }


def _open_macros(source: bytes) -> bytes:
    return re.sub(_ITEM_MACRO, b"\nextern {", b"\n" + source)[1:]


RUST = Language(
    "rust",
    "rs",
    SLASHES,
    folder_files=("mod", "lib", "main"),
    grammar=Grammar(
        "tree_sitter_rust.language",
        "rust",
        rewrite=_open_macros,
        skip_bodies=Braces(r"fn [^{};]{0,1000}+", *_ITEMS),
    ),
    naming=Naming(
        built_in=tuple(_PRELUDE.split()), needs_self=True, extension="impl", module_tree=True
    ),
    imports=_Imports,
)
