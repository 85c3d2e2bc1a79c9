"""Credentials that can be recognised wherever they stand."""

import re
from collections.abc import Iterator

from footnote.workspace.credentials.detector import Detector, Mode, Span
from footnote.workspace.credentials.values import is_mixed, is_placeholder, is_random

_LETTERS = "[A-Za-z0-9]"
_URL_SAFE = "[A-Za-z0-9_-]"
_BASE64 = "[A-Za-z0-9+/]"

# What follows each prefix. The lengths are floors: vendors lengthen their tokens over time.
_TOKENS = {
    "sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-": f"{_URL_SAFE}{{16,}}",
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"\w{20,}",
    "glpat- gldt- glrt- glptt- glsa_ glc_": r"[\w.+/=-]{19,}[\w=]",
    "xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-": r"\d[A-Za-z0-9-]{9,}",
    "AKIA ASIA": r"[A-Z0-9]{16}\b",
    "AIza GOCSPX- ya29.": r"[\w.-]{24,}[\w-]",
    "sk_live_ sk_test_ rk_live_ rk_test_ whsec_": f"{_LETTERS}{{16,}}",
    "shpat_ shpss_ shpca_ dop_v1_ doo_v1_ rubygems_ sbp_ dapi": "[a-f0-9]{32,}",
    "npm_ hf_ gsk_ r8_ lin_api_ ntn_ pplx- xai-": f"{_LETTERS}{{30,}}",
    "pypi-AgE dckr_pat_ hvs. hvb. sq0atp- sq0csp- PMAK- ATATT sntrys_": r"[\w=-]{22,}",
    "SG.": rf"{_URL_SAFE}{{16,}}\.{_URL_SAFE}{{16,}}",
    "AGE-SECRET-KEY-": "[A-Z0-9]{40,}",
    # A JSON Web Token, and a PEM block that has been through base64 again.
    "eyJ": rf"{_URL_SAFE}{{8,}}\.{_URL_SAFE}{{8,}}\.{_URL_SAFE}{{8,}}",
    "LS0tLS1CRUdJTi": f"{_BASE64}{{64,}}=*",
}
# These also begin ordinary names, such as CSS classes, so what follows has to look random.
_SHORT_PREFIXES = ("sk-", "pa-", "al-")
_SHORT_TOKEN = rf"(?:{'|'.join(_SHORT_PREFIXES)})(?P<body>{_URL_SAFE}{{20,}})"
# Not in the middle of a word, though the word may be an escape such as \n, %3D or a colour.
_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=:-)|(?<=\dm))"

_KEY_LINE = re.compile(rf"(?<!\\)(?:{_BASE64}|\\/){{32,}}=*")
_KEY_LINES = re.compile(rf"(?:\s*+[^\n]{{0,80}}?{_BASE64}{{32}}[^\n]*+|\s*+[\w-]+: [^\n]*+)*+")
_KEY_TAIL = re.compile(rf"(?:\\[nr]|[^A-Za-z0-9+/]|[+/]+\s)*+({_BASE64}+=*)")


def _token(match: re.Match[str], _: Mode) -> Iterator[Span]:
    if match["body"] is None or is_random(match["body"]):
        yield match.span()


def _private_key(match: re.Match[str], _: Mode) -> Iterator[Span]:
    """The lines of base64, however they are quoted. A header alone is ordinary code."""
    text, start = match.string, match.end()
    end = text.find("----", start)
    is_closed = text.startswith(("-----END", "---- END"), end)
    if not is_closed:
        lines = _KEY_LINES.match(text, start, len(text) if end < 0 else end)
        end = lines.end() if lines else start
    last = None
    for line in _KEY_LINE.finditer(text, start, end):
        if not line[0].isalpha() or is_random(line[0]) or len(line[0]) >= 60:
            last = line.end()
            yield line.span()
    if is_closed and last and (tail := _KEY_TAIL.match(text, last, end)):
        yield tail.span(1)
    elif is_closed and not last and re.fullmatch(r"\s*\n[\w+/=\s-]+", text[start:end]):
        yield from (word.span() for word in re.compile(r"\S+").finditer(text, start, end))


def _url(match: re.Match[str], _: Mode) -> Iterator[Span]:
    if match["password"] and not is_placeholder(match["password"]):
        yield match.span("password")
    for group in ("user", "hook"):
        if match[group] and is_random(match[group]):
            yield match.span(group)


def _go_address(match: re.Match[str], _: Mode) -> Iterator[Span]:
    start = max(0, match.start() - 200)
    found = re.compile(r"""\w:([^\s"'`:]+)\Z""").search(match.string, start, match.start())
    if found and not is_placeholder(found[1]):
        yield found.span(1)


def _authorization(match: re.Match[str], _: Mode) -> Iterator[Span]:
    value = match["value"]
    is_encoded_login = match["basic"] and len(value) % 4 == 0 and value.endswith("=")
    is_login = match["login"] and not is_placeholder(value)
    is_bearer = match["bearer"] and len(value) >= 12 and is_mixed(value)
    if is_random(value) or is_encoded_login or is_login or is_bearer:
        yield match.span("value")


def _token_pattern() -> str:
    shapes = [
        re.escape(prefix) + rest
        for prefixes, rest in _TOKENS.items()
        for prefix in prefixes.split()
    ]
    return f"(?a){_START}(?:{'|'.join(shapes)}|{_SHORT_TOKEN})"


DETECTORS = (
    Detector([*" ".join(_TOKENS).split(), *_SHORT_PREFIXES], _token_pattern(), _token),
    Detector(["BEGIN"], r"BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}", _private_key),
    Detector(
        ["://"],
        r"""(?x)://(?:
            [^\s:/"'`<>]{0,100}+ : (?!\d+[/?\#,]) (?P<password>[^\s/"'`<>]{1,200}) @(?=[\w\[${%/])
          | (?P<user>[\w-]{20,200}+) :?@
          | (?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks) / (?P<hook>[\w/-]{20,200})
        )""",
        _url,
    ),
    Detector(["@tcp("], r"@tcp\(", _go_address),
    Detector(
        ["bearer", "basic", "token", "curl", "identified"],
        r"""(?x)\b(?:
            (?: (?P<bearer>(?i:bearer)) | (?P<basic>Basic) | [Tt]oken ) [ ]
          | (?P<login>curl [ ] [^\n]{0,200}? (?<=[ ])(?:-u|--user) [ ] ["']? [\w.@-]+ :
              | (?: IDENTIFIED | identified (?=[^\n]{0,200}["'];) )
                (?i:[ ]with[ ]\w+)? (?i:[ ]by[ ]) ["'] )
        ) (?P<value>[\w+/.~!@\#%^*-]{4,}+=*)""",
        _authorization,
    ),
)
