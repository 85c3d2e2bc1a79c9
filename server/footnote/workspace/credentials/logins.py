"""Values that their place gives away: an address, a header, a login or a secret resource."""

import re
from collections.abc import Iterator

from footnote.workspace.credentials import statements
from footnote.workspace.credentials.detector import Detector, Mode, Span
from footnote.workspace.credentials.values import Look, look

# Each group is named after the least that its value must look like.
_PLACE = r"""(?x)
      :// [^\s:/"'`<>]{0,100} : (?!\d+[/?\#,]|port/) (?P<WORD>[^\s"'`]{1,200}?)
      @ (?![^\s/"'`<>]{0,200}@) (?=[\w\[${%/])
    | :// (?P<GENERATED>[\w-]{20,200}) :?@
    | (?<=[_/d-])user [ :] (?!as|is) [\w.@\\-]{1,60} [ ] ["']? (?P<MIXED>[^\s"'`-][^\s"'`]{5,200})
    | thin: \w{1,100} / (?P<WORD_oracle>[^\s"'`@]{1,200}) @
    | \b(?i:bearer) [ ] (?P<STRONG>[\w+/.~=-]{12,4096})
    | \b(?:Basic|Bot) [ ] (?P<GENERATED_header>[\w+/.~=-]{16,4096})
    | \bBasic [ ] (?P<WORD_basic>(?:[\w+/]{4}){1,40}[\w+/][\w+/][\w+/=]=)
    | \b(?: IDENTIFIED | identified (?=[^\n]{0,200}["'];) ) (?i:(?:[ ]with[ ]\w{1,40})?[ ]by[ ])
      (?: ["'] (?P<WORD_sql>[^\s"']{4,200}) | (?P<WORD_bare>(?=\w{0,40}\d)\w{4,200}) )
"""
_GO_LOGIN = re.compile(r"""\w:([^\s"'`:]+)\Z""")

# Programs that take a password after a short option. So may any that is told a user.
_PROGRAMS = "curl mysql mariadb sshpass login redis-cli twine sqlcmd mongo ldap unzip"
_COMMAND = rf"\b(?P<known>{_PROGRAMS.replace(' ', '|')})\w{{0,7}}(?= )|(?= -[uU] | --user)"
_OPTION = re.compile(
    r"""(?x) [ ] (?: (?:-[uUa]|--(?:proxy-)?user|--auth) [ =]? (?P<both>["']?) [\w.@\\$-]+[:%]
                   | -(?P<letter>[pPaw]) (?P<gap>[ ]?) )
    (?: (?P<quote>["'])(?P<quoted>[^\n]{4,200}?)(?P=quote) | (?P<bare>[^\s"'`\\]{4,200}) )"""
)
_REST_OF_COMMAND = re.compile(r"(?:\\\n|(?! [|;&])[^\n]){0,400}")

_CALLS = """
    auth login logon signin sign_in credential connect _bind pdo( hmac jwt. ftp smtp ldap user crypt
    keystore wifi
"""
_CALL = rf"""(?x) (?P<name>(?i:{"|".join(map(re.escape, _CALLS.replace("(", "").split()))}))
    (?![a-z_]*(?i:method|type|polic|names|s\b)) \w{{0,24}} (?:(?:\.|::)\w{{1,20}})?
    (?:[ ]?[=:][ ]?[(\[]|\() (?=\s{{0,80}}[^\n,]{{1,200}},[^)]{{0,300}}["'])
    # Whatever is called, one of these accounts is followed by its password.
    | (?<=["']) (?:root|admin|postgres) (?=["'],[ ]?["'])"""
_USER_AND_WORD = re.compile(r"""["'][\w.@-]+["'], ?["']([^\s"']{6,200})["']\)""")

_RESOURCE = r"""kind"?: ["']?Secret\b"""
_DATA = re.compile(r'(?m)^( *)"?(?:data|stringData)"?:(?: \{)? *$')
_ENTRY = re.compile(r"""(?:"?[\w.-]+"?: +|[\w.-]+=(?=[^=]))?(["']?)(.*?)\1,?$""")


def _place(match: re.Match[str], _: Mode) -> Iterator[Span]:
    if group := match.lastgroup:
        if look(match[group]) >= Look[group.partition("_")[0]]:
            yield match.span(group)
    elif found := _GO_LOGIN.search(match.string, max(0, match.start() - 200), match.start()):
        yield from [found.span(1)] if look(found[1]) else []


def _command(match: re.Match[str], _: Mode) -> Iterator[Span]:
    text, known = match.string, match["known"]
    rest = _REST_OF_COMMAND.match(text, match.end())
    for option in _OPTION.finditer(text, match.end(), rest.end() if rest else 0):
        group = "quoted" if option["quoted"] else "bare"
        value = option[group].rstrip(";)") if group == "bare" else option[group]
        # After `mysql -p` and a space comes the database, and most other options are no password.
        is_sure = {
            None: known == "curl",
            "p": known and known != "curl" and (known == "mysql") != bool(option["gap"]),
            "a": known == "redis-cli",
        }.get(option["letter"])
        is_apart = option["gap"] or not option["letter"] or option["letter"] in "pP"
        if is_apart and look(value) >= (Look.WORD if is_sure else Look.MIXED):
            yield option.start(group), option.start(group) + len(value)


def _call(match: re.Match[str], _: Mode) -> Iterator[Span]:
    """The password comes after a user's name, and in a connection after an address too."""
    text, start = match.string, match.end()
    is_login = (match["name"] or "").lower() in ("auth", "login", "credential")
    if is_login and (pair := _USER_AND_WORD.match(text, start)) and look(pair[1]):
        yield pair.span(1)
    before = statements.line_before(text, start)
    for literal in statements.literals(text, start, "code", before, 400):
        is_later = "," in text[start : literal.span[0]] and not literal.label
        if is_later and not literal.is_bare and look(text[slice(*literal.span)]) >= Look.MIXED:
            yield literal.span


def _resource(match: re.Match[str], _: Mode) -> Iterator[Span]:
    """All the data of a Kubernetes Secret, whatever its keys are called."""
    text, place = match.string, match.start()
    depth = len(statements.line_before(text, place).rstrip('"'))
    earliest, latest = max(0, place - 20_000), place + 4000
    start, end = text.rfind("\n---", earliest, place), text.find("\n---", place, latest)
    for data in _DATA.finditer(text, max(start, earliest), end if end > 0 else latest):
        for line in statements.block(text, data.end(), depth) if len(data[1]) == depth else ():
            entry = _ENTRY.match(text, line.start(2), line.end(2))
            if entry and not line[2].startswith(("#", "-----")) and look(entry[2]):
                yield entry.span(2)


DETECTORS = (
    Detector(
        ["://", "thin:", "@tcp(", "bearer", "basic", "bot ", "identified", "user ", "user:"],
        _PLACE + r"| @tcp\(",
        _place,
    ),
    Detector([*_PROGRAMS.split(), " -u ", " --u"], _COMMAND, _command),
    Detector([*_CALLS.split(), "root", "admin", "postgres"], _CALL, _call),
    Detector(["kind"], _RESOURCE, _resource),
)
