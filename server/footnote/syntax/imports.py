"""What a file imports and re-exports.

Import statements have a plain enough form to be read with patterns, which takes a fiftieth of
the time that parsing the whole file would.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from footnote.syntax.languages import family_of


class Import(NamedTuple):
    # As written: `..models`, `./util.js`, `net/http` or `uv/unix.h`. Empty for the file itself.
    module: str
    # What is taken from it. Empty for the module itself.
    name: str = ""


@dataclass(frozen=True)
class Imports:
    # By the name that the file knows it by. A name can have alternatives, as in `try: import`.
    names: dict[str, list[Import]] = field(default_factory=dict)
    # Names that only its importers see: JavaScript's `export {a as b}`.
    exports: dict[str, list[Import]] = field(default_factory=dict)
    # Modules that give it all their names: `import *`, `export *` and `#include`.
    wildcards: list[str] = field(default_factory=list)

    @property
    def modules(self) -> list[str]:
        named = (found.module for group in self.names.values() for found in group)
        return list(dict.fromkeys((*named, *self.wildcards)))


_PYTHON = re.compile(
    r"\n[ \t]*+(?:from ++([\w.]++) ++)?import\b ?+"
    r"(\((?:[^()#]|#.*+){0,20000}+\)|(?:[\w., *]|\\\n)++)"
)
_ITEM = re.compile(r"(?:type\s++(?=[\w$]))?([\w$.*]++)(?:(?:\s++as\s++|\s*+:\s*+)([\w$]++))?")
_COMMENT = re.compile(r"#.*|//.*|/\*.{0,200}?\*/")
_BRACES = r"\{[^{}]{0,20000}+\}"
_JS = re.compile(
    r"\n[ \t]*+(import|export)\s++(?:type\s++)?([\w$]++\s*+,?\s*+)??"
    rf"({_BRACES}|\*(?: as [\w$]++)?)?"
    r"""\s*+(?:from\s*+["']([^"'\n]++)["']|(?<=\})|(?<=\}\n))"""
)
_REQUIRE = re.compile(r"""= ?(?:await import|require)\(["']([^"'\n]++)["']\)(?:\.([\w$]++))?""")
_REQUIRED_AS = re.compile(rf"(?:({_BRACES})|(?<![\w$])([\w$]++))\s*+\Z")
_DEFAULT = re.compile(
    r"\n(?:export default|export =|(?:exports = )?module\.exports =(?: exports =)?)"
    r" (?:async |abstract |function\*? |class )*+([\w$]++)"
)
_GO_BLOCK = re.compile(r"\nimport ?(\([^()]*+\)|.*+)")
_GO_ITEM = re.compile(r'(?:(?<![\w.])([\w.]++) ++)?"([^"\n]++)"')
_GO_PACKAGE = re.compile(r"(?:go-)?(\w*)")
_INCLUDE = re.compile(r'#[ \t]*+include[ \t]*+["<]([^">\n]{1,300}+)')


def find_imports(text: str, language: str) -> Imports:
    imports = Imports()
    if read := _READERS.get(family_of(language)):
        read("\n" + text, imports)
    return imports


def _items(listing: str) -> list[tuple[str, str]]:
    """Each name in `a, b as c`, with what it is known as."""
    found = _ITEM.findall(_COMMENT.sub("", listing))
    return [(name, alias or name) for name, alias in found]


def _python(text: str, imports: Imports) -> None:
    for module, listing in _PYTHON.findall(text):
        for name, alias in _items(listing):
            if name == "*":
                imports.wildcards.append(module)
            elif module:
                imports.names.setdefault(alias, []).append(Import(module, name))
            else:
                # `import a.b` binds `a`, and `import a.b as c` binds the inner module.
                top = alias.partition(".")[0]
                imports.names.setdefault(top, []).append(Import(top if alias == name else name))


def _javascript(text: str, imports: Imports) -> None:
    for keyword, default, listing, module in _JS.findall(text):
        table = imports.names if keyword == "import" else imports.exports
        if default and keyword == "import":
            table.setdefault(default.strip(", \n\t"), []).append(Import(module, "default"))
        elif default:
            continue
        for name, alias in _items(listing):
            if alias == "*":
                imports.wildcards.append(module)
            else:
                table.setdefault(alias, []).append(Import(module, name.strip("*")))
    for call in _REQUIRE.finditer(text):
        module, member = call[1], call[2] or ""
        if bound := _REQUIRED_AS.search(text[max(0, call.start() - 400) : call.start()]):
            for name, alias in _items(bound[1]) if bound[1] else [(member, bound[2])]:
                imports.names.setdefault(alias, []).append(Import(module, name))
    if default := _DEFAULT.search(text):
        imports.exports.setdefault("default", []).append(Import("", default[1]))


def _go(text: str, imports: Imports) -> None:
    for block in _GO_BLOCK.findall(text):
        for alias, module in _GO_ITEM.findall(block):
            last = re.sub(r"/v\d+$", "", module).rpartition("/")[2]
            name = alias or _GO_PACKAGE.findall(last)[0]
            if name == ".":
                imports.wildcards.append(module)
            else:
                imports.names.setdefault(name, []).append(Import(module))


def _c(text: str, imports: Imports) -> None:
    imports.wildcards.extend(_INCLUDE.findall(text))


_READERS = {"python": _python, "js": _javascript, "go": _go, "c": _c}
