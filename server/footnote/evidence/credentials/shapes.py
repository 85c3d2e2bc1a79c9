"""Credentials that can be recognised wherever they stand."""

import re
from collections.abc import Iterator

from footnote.evidence.credentials.detector import Detector, Mode, Span
from footnote.evidence.credentials.values import is_generated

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
    "shpat_ shpss_ shpca_ dop_v1_ doo_v1_ rubygems_ sbp_ dapi key-": "[a-f0-9]{32,}",
    "npm_ hf_ gsk_ r8_ lin_api_ ntn_ pplx- xai-": f"{_LETTERS}{{30,}}",
    "pypi-AgE dckr_pat_ hvs. hvb. sq0atp- sq0csp- PMAK- ATATT sntrys_": r"[\w=-]{22,}",
    "tskey- nvapi- sb_secret_ lsv2_ tvly- dp.pt. dp.st. figd_ pcsk_": rf"{_URL_SAFE}{{30,}}",
    "sk-": f"{_LETTERS}{{40,}}(?![_-])",
    "sk.eyJ": r"[\w.-]{40,}",
    "SG.": rf"{_URL_SAFE}{{16,}}\.{_URL_SAFE}{{16,}}",
    "AGE-SECRET-KEY-": "[A-Z0-9]{40,}",
    # A JSON Web Token, then a PEM block and Docker's logins that have been through base64.
    "eyJ": rf"{_URL_SAFE}{{8,}}\.{_URL_SAFE}{{8,}}\.{_URL_SAFE}{{8,}}",
    "LS0tLS1CRUdJTi eyJhdXRocyI6": f"{_BASE64}{{40,}}=*",
}
# These also begin ordinary names, such as CSS classes, so what follows has to look random.
_SHORT_PREFIXES = ("sk-", "pa-", "al-", "re_")
_SHORT_TOKEN = rf"(?:{'|'.join(_SHORT_PREFIXES)})(?P<body>{_URL_SAFE}{{20,}})"
# Not in the middle of a word, though the word may be an escape such as \n, %3D or a colour.
_START = r"""(?:
    (?<![A-Za-z0-9])(?<![\w-][_-]) | (?<=\\[nrt]) | (?<=%[0-9A-F]{2})
    | (?<=[\[;]\dm) | (?<=[\[;]\d\dm)
)"""

_KEY_LINE = re.compile(rf"(?<!\\)(?:{_BASE64}|\\/){{32,}}=*")
_KEY_LINES = re.compile(rf"(?:\s{{0,80}}(?:[^\n]{{0,80}}?{_BASE64}{{32}}|[\w-]{{1,40}}: ).*)*")
_DASHES = re.compile(r"-{4,6}(?P<end> ?END)?")
_KEY_TAIL = re.compile(rf"(?:\\[nr]|\\(?![nr])|[^A-Za-z0-9+/\\]|[+/]+\s)*({_BASE64}+=*)?")


def _token(match: re.Match[str], _: Mode) -> Iterator[Span]:
    if match["body"] is None or is_generated(match["body"]):
        yield match.span()


def _private_key(match: re.Match[str], _: Mode) -> Iterator[Span]:
    """The lines of base64, however they are quoted. A header alone is ordinary code."""
    text, start = match.string, match.end()
    end = dashes.start() if (dashes := _DASHES.search(text, start)) else -1
    is_closed = bool(dashes and dashes["end"])
    if not is_closed:
        lines = _KEY_LINES.match(text, start, len(text) if end < 0 else end)
        end = lines.end() if lines else start
    last = None
    for line in _KEY_LINE.finditer(text, start, end):
        if not line[0].isalpha() or is_generated(line[0]) or len(line[0]) >= 60:
            last = line.end()
            yield line.span()
    if is_closed and last and (tail := _KEY_TAIL.match(text, last, end)) and tail[1]:
        yield tail.span(1)
    elif is_closed and not last and re.fullmatch(r"[^\S\n]*\n[\w+/=\s-]+", text[start:end]):
        yield from (word.span() for word in re.compile(r"\S+").finditer(text, start, end))


def _token_pattern() -> str:
    shapes = [
        re.escape(prefix) + rest
        for prefixes, rest in _TOKENS.items()
        for prefix in prefixes.split()
    ]
    return f"(?ax){_START}(?:{'|'.join(shapes)}|{_SHORT_TOKEN})"


DETECTORS = (
    Detector([*" ".join(_TOKENS).split(), *_SHORT_PREFIXES], _token_pattern(), _token),
    Detector(
        ["BEGIN"],
        r"BEGIN (?:[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?|OpenVPN Static key V1) ?-{4,5}",
        _private_key,
    ),
)
