"""Vue, Svelte and Astro: markup with scripts in it, which are read as TypeScript."""

import re
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from footnote.languages import typescript
from footnote.languages.model import Grammar, Language, component_name, nested

_BLOCK = (
    r"\A\s*+---\n(?P<front>[\s\S]*?)\n---|<!--[\s\S]*?(?:-->|\Z)"
    r"""|<(?P<tag>script|style)(?=[\s>])(?P<attributes>(?>[^<>"']++|"[^"]*+"|'[^']*+')*+)(?<!/)>"""
    r"(?P<body>[\s\S]*?)(?:</(?P=tag)\s*+>|\Z)"
)
_TAG = r"<(?P<tag>[A-Z][\w.]*+|[a-z]\w*+-[\w-]++)"
_VUE_EXPRESSION = (
    r"""\{\{[^{}]*+\}\}|\s(?:[:@]|v-)[\w:.\[\]-]{1,80}+=(?P<value>"[^"]*+"|'[^']*+')"""
)
_NAMES = (
    r"""(?P<tag><[A-Z][\w.]*+)|"[^"\n]*+"|'[^'\n]*+'|[#:/@<]\w++|(?P<feed>\n)"""
    r"|(?<![\w$])(?<![^.]\.)\$?(?P<name>[^\W\d][\w$]*+(?>\??\.[^\W\d][\w$]*+)*+)(?!:|=[^=>])(?P<call>\()?"
)
_KEYWORDS = """
    as async await break case catch class const continue default delete do else export extends
    finally for function if import in instanceof let new of return switch throw try typeof var void
    while with yield
"""


def _feeds(text: str) -> str:
    return "\n" * text.count("\n")


def _parts(text: str) -> Iterator[tuple[str, str]]:
    """Markup, and then the script that follows it. Nothing else keeps more than its line feeds."""
    copied = 0
    for block in re.finditer(_BLOCK, text):
        group = "front" if block["front"] else "body"
        is_script = block["tag"] == "script" and "json" not in block["attributes"]
        start, end = block.span(group) if is_script or block["front"] else (block.end(),) * 2
        code = f"{_feeds(text[block.start() : start])};{text[start:end]}"
        yield text[copied : block.start()], code + _feeds(text[end : block.end()])
        copied = block.end()
    yield text[copied:], ""


def _scripts(source: bytes) -> bytes:
    code = "".join(_feeds(markup) + script for markup, script in _parts(source.decode()))
    return typescript.GRAMMAR.skip_bodies(code.encode())


def _as_code(expression: str, text: str) -> str:
    """The scripts, and a statement for each tag and each name that the markup uses."""

    def statement(found: re.Match[str]) -> str:
        if found["tag"]:
            return f";{found['tag'][1:]}();"
        if found["name"] and found["name"] not in _KEYWORDS.split():
            # A handler is named without brackets.
            is_call = found["call"] or "." not in found["name"]
            return f";{found['name']}{'()' if is_call else ''};"
        return found["feed"] or ""

    def statements(markup: str) -> Iterator[str]:
        copied = 0
        for found in re.finditer(f"{_TAG}|{expression}", markup):
            yield _feeds(markup[copied : found.start()])
            code = found[0]
            if found["tag"]:
                code = f"<{component_name(found['tag'])}"
            elif found.lastgroup == "action":
                code = found["action"]
            elif found.lastgroup == "value":
                code = _feeds(code[:1]) + found["value"][1:-1]
            yield from map(statement, re.finditer(_NAMES, code))
            copied = found.end()
        yield _feeds(markup[copied:])

    return "".join("".join(statements(markup)) + script for markup, script in _parts(text))


def _language(name: str, expression: str, grammar: Grammar = typescript.GRAMMAR) -> Language:
    return replace(
        typescript.TYPESCRIPT,
        name=name,
        endings=name,
        interpreters="",
        built_as=(),
        comments=(*typescript.TYPESCRIPT.comments, "<!--"),
        grammar=replace(grammar, skip_bodies=_scripts),
        as_code=partial(_as_code, expression),
    )


VUE = _language("vue", _VUE_EXPRESSION)
VUE_WITH_JSX = replace(
    _language("vue_tsx", _VUE_EXPRESSION, typescript.WITH_JSX),
    endings="",
    mistaken_for=("vue", r"""lang=["'][jt]sx"""),
)
SVELTE = _language(
    "svelte", r"\b(?:use|transition|in|out|animate):(?P<action>\w++)|" + nested("{", "}")
)
ASTRO = _language("astro", nested("{", "}"))
