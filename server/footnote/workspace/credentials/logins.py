"""Credentials known by their place: in an address, a header, a command or a call that logs in."""

import re
from collections.abc import Iterator

from footnote.workspace.credentials.detector import Detector, Mode, Span
from footnote.workspace.credentials.values import is_mixed, is_placeholder, is_random, is_reference

_ADDRESS = r"""(?x)
    :// (?:
        [^\s:/"'`<>]{0,100}+ : (?!\d+[/?\#,]) (?P<password>[^\s"'`<>]{1,200}?)
        (?<!/) @ (?![^\s/"'`<>]{0,200}@) (?=[\w\[${%/])
      | (?P<user>[\w-]{20,200}+) :?@
      | (?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks) / (?P<hook>[\w/-]{20,200})
    )
    | thin: \w{1,100}+ / (?P<oracle>[^\s"'`@]{1,200}+) @
    | @tcp\(
"""
_GO_LOGIN = re.compile(r"""\w:([^\s"'`:]+)\Z""")

_REST_OF_COMMAND = r"(?:\\\n|[^\n|;&]){0,200}? (?<=[ ])"
_COMMAND = rf"""(?x) \b
    (?: (?: (?P<bearer>(?i:bearer)) | (?P<basic>Basic)
          | (?:[Tt]oken|ApiKey|Bot) (?=[ ][^\s"]{{16}}) ) [ ]
      | (?P<login>
            curl [ ] {_REST_OF_COMMAND} (?:-u|--user) [ ] ["']? [\w.@-]+ :
          | mysql\w{{0,6}} [ ] {_REST_OF_COMMAND} -p ["']?
          | (?:sshpass|docker[ ]login) [ ] {_REST_OF_COMMAND} -p [ ]? ["']?
          | redis-cli [ ] {_REST_OF_COMMAND} -a [ ] ["']?
          | (?: IDENTIFIED | identified (?=[^\n]{{0,200}}["'];) )
            (?i:[ ]with[ ]\w+)? (?i:[ ]by[ ]) (?:["']|(?=\w{{0,40}}\d))
        )
    ) (?P<value>[\w+/.~!@\#%^*-](?(login)[^\s"'`;\\)]|[\w+/.~!@\#%^*=-]){{3,}}+)
"""

_ARGUMENT = r"""\s{0,80}+ (?: \\?["'][^"'\n]{1,200}+["'] | [\w$.]{1,40}+ ) ,"""
# The password comes after a user's name, and in a connection after an address too.
_CALL = rf"""(?x)
    (?: (?i:auth|login|credentials?) (?:[ ]?=[ ]?)? \( | password[ ]=
      | (?i:connect(?:ion)?) \( {_ARGUMENT} | jwt\.(?:sign|encode|verify|decode) \( )
    (?P<user>{_ARGUMENT}) \s{{0,80}}+ \\?["'] (?P<value>[^\s"'\\]{{6,200}}+) \\?["'] (?![ ]?[:=])
"""


def _address(match: re.Match[str], _: Mode) -> Iterator[Span]:
    if match[0] == "@tcp(":
        found = _GO_LOGIN.search(match.string, max(0, match.start() - 200), match.start())
        if found and not is_placeholder(found[1]):
            yield found.span(1)
    for group in ("password", "oracle"):
        # With a slash it may be a path, as in `host:port/package@version`.
        value = match[group]
        if value and not is_placeholder(value) and ("/" not in value or _is_base64(value)):
            yield match.span(group)
    for group in ("user", "hook"):
        if match[group] and is_random(match[group]):
            yield match.span(group)


def _is_base64(value: str) -> bool:
    return is_mixed(value) and not value.islower() and bool(re.fullmatch(r"[\w+/=]+", value))


def _command(match: re.Match[str], _: Mode) -> Iterator[Span]:
    value = match["value"]
    is_encoded_login = match["basic"] and len(value) % 4 == 0 and value.endswith("=")
    is_login = match["login"] and not is_placeholder(value)
    is_bearer = match["bearer"] and len(value) >= 12 and is_mixed(value)
    if is_random(value) or is_encoded_login or is_login or is_bearer:
        yield match.span("value")


def _call(match: re.Match[str], _: Mode) -> Iterator[Span]:
    value = match["value"]
    # After a variable, a plain word such as "oauth2" is more often an option.
    is_option = match["user"][-2] not in "\"'" and re.fullmatch(r"[a-z0-9_-]{,15}", value)
    if is_mixed(value) and not (is_option or is_placeholder(value) or is_reference(value)):
        yield match.span("value")


DETECTORS = (
    Detector(["://", "thin:", "@tcp("], _ADDRESS, _address),
    Detector(
        "bearer,basic,token,apikey,bot ,curl,mysql,sshpass,docker,redis,identified".split(","),  # noqa: SIM905
        _COMMAND,
        _command,
    ),
    Detector(["auth", "login", "credential", "password", "connect", "jwt."], _CALL, _call),
)
