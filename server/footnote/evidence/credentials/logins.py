"""Values that their place gives away: an address, a header, a login or a secret resource."""

import re
from collections.abc import Iterator

from footnote.evidence.credentials import statements
from footnote.evidence.credentials.detector import Detector, Mode, Span
from footnote.evidence.credentials.values import Look, look

# Each group is named after the least that its value must look like.
_PLACE = r"""(?x)
      :// [^\s:/"'`<>]{0,100} : (?!\d+[/?\#,]|port/) (?P<WORD>[^\s"'`]{1,200}?)
      @ (?![^\s/"'`<>]{0,200}@) (?=[\w\[${%/])
    | :// (?P<GENERATED>[\w-]{20,200}) :?@
    | (?<=[_/d-])user [ :] (?!as|is) [\w.@\\-]{1,60} [ ] ["']? (?P<MIXED>[^\s"'`-][^\s"'`]{5,200})
    | (?: (?<=\d{8}):(?=AA) | (?i:sig|signature|session(?:_?id)?|sid)= | hooks\.slack\.com/\w{1,20}/
        | discord(?:app)?\.com/api/webhooks/ ) (?P<GENERATED_signed>[\w%+/-]{26,4096}=*)
    | (?: (?i:auth|login) (?:[ ]?=[ ]?)? \( | getConnection\(\w{1,40},[ ]? )
      ["'][\w.@-]{1,60}["'],[ ]?["'] (?P<WORD_pair>[^\s"']{6,200})
    | thin: \w{1,100} / (?P<WORD_oracle>[^\s"'`@]{1,200}) @
    | \b(?i:bearer) [ ] (?P<STRONG>[\w+/.~=-]{12,4096})
    | \b(?:Basic|Bot) [ ] (?P<GENERATED_header>[\w+/.~=-]{16,4096})
    | \bBasic [ ] (?P<WORD_basic>(?:[\w+/]{4}){1,40}[\w+/][\w+/][\w+/=]=)
    | \b(?: IDENTIFIED | identified (?=[^\n]{0,200}["'];) ) (?i:(?:[ ]with[ ]\w{1,40})?[ ]by[ ])
      (?: ["'] (?P<WORD_sql>[^\s"']{4,200}) | (?P<WORD_bare>(?=\w{0,40}\d)\w{4,200}) )
"""
_PLACE_STARTS = (
    "://,thin:,@tcp(,bearer,basic,bot ,identified,user ,user:,:AA,sig=,signature,session,sid=,"
    "hooks,discord,auth,login,getConn"
)
_GO_LOGIN = re.compile(r"""\w:([^\s"'`:]+)\Z""")

# An option that may hold a password, or a user and a password.
_OPTION = r"""(?x) [ "'] (?: (?:-[uU]|--(?:proxy-)?user|--auth) [ =]? ["']? [\w.@\\$-]{1,60} [:%,]
                          | (?:-|(?<=[ ])/(?=p[ ])) (?P<letter>[pPawN]) (?P<gap>[ ]|",[ ]?)? )
    (?P<quote>["'])? (?P<value>(?(quote)[^\n"']|[^\s"'`\\]){4,200})"""
# In these commands, that option is surely one, even if it is a plain word.
_SURE = re.compile(
    r"(?s)(?:\bcurl\b.* -(?:u|-user)|mysql\w* .*-p\S|redis-cli.*-a|(?:sshpass|login|twine) .*-p )"
)
_TAKES_PASSWORDS = re.compile(r"(?i)[ \"]-u|--user|\bsql|mysql|mongo|ldap|zip|key|sign")

_RESOURCE = r"""kind"?: ["']?Secret\b"""
_DATA = re.compile(r'(?m)^( *)"?(?:data|stringData)"?:(?: \{)? *$')
_ENTRY = re.compile(r"""(?:"?[\w.-]+"?: +|[\w.-]+=(?=[^=]))?(["']?)(.*?)\1,?$""")


def _place(match: re.Match[str], _: Mode) -> Iterator[Span]:
    if group := match.lastgroup:
        if look(match[group]) >= Look[group.partition("_")[0]]:
            yield match.span(group)
    elif found := _GO_LOGIN.search(match.string, max(0, match.start() - 200), match.start()):
        yield from [found.span(1)] if look(found[1]) else []


def _option(match: re.Match[str], _: Mode) -> Iterator[Span]:
    start, value = match.start("value"), match["value"]
    lines = match.string[max(0, start - 300) : start + 1].replace("\\\n", " ")
    command = re.split(r"\n| [|;&]", lines)[-1]
    if _SURE.search(command) and not _SURE.search(command[: match.start() - start - 1]):
        least = Look.WORD
    elif _TAKES_PASSWORDS.search(command):
        least = Look.MIXED
    else:
        least = Look.STRONG if match["letter"] in ("p", "P") and match["gap"] else Look.GENERATED
    is_joined = match["letter"] and not match["gap"]
    is_long_option = is_joined and (match["letter"] not in "pP" or least == Look.GENERATED)
    if not is_long_option and look(value) >= least:
        yield match.span("value")


def _resource(match: re.Match[str], _: Mode) -> Iterator[Span]:
    """All the data of a Kubernetes Secret, whatever its keys are called."""
    text, place = match.string, match.start()
    depth = len(statements.line_before(text, place).rstrip('"'))
    earliest, latest = max(0, place - 20_000), place + 4000
    first, last = text.rfind("\n---", earliest, place), text.find("\n---", place, latest)
    first = max(first, text.rfind(match[0], earliest, place))
    for data in _DATA.finditer(text, max(first, earliest), last if last > 0 else latest):
        for line in statements.block(text, data.end(), depth) if len(data[1]) == depth else ():
            if (entry := _ENTRY.match(text, *line)) and look(entry[2]):
                yield entry.span(2)


DETECTORS = (
    Detector(_PLACE_STARTS.split(","), _PLACE + r"| @tcp\(", _place),
    Detector(
        [*(gap + "-" + letter for gap in " \"'" for letter in "upawn"), " --u", " /p "],
        _OPTION,
        _option,
    ),
    Detector(["kind"], _RESOURCE, _resource),
)
