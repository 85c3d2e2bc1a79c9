"""Password-like literals anywhere in a statement that speaks of a secret, or that logs in."""

import re
from collections.abc import Iterator

from footnote.evidence.credentials import statements
from footnote.evidence.credentials.detector import Detector, Mode, Span
from footnote.evidence.credentials.names import is_property
from footnote.evidence.credentials.values import Look, look

_SECRETS = ["passw", "passphrase", "secret", "credential"]
# Calls that may take a secret first, and those that take a user or an address before it.
_KEYED = "auth crypt cipher fernet hmac securitykey cookiepars cookiestore _hash"
_LOGINS = f"""{_KEYED} login logon signin sign_in connect dial bind pdo( jwt. ftp smtp imap ldap
    user keystore wifi mysql sql. certificate""".split()
_ACCOUNTS = ["root", "admin", "postgres"]
_SIGN = rf"""(?x) (?P<secret>(?i:{"|".join(_SECRETS)}))
    # A call that is given some text, with or without brackets.
    | (?i: (?:{"|".join(word.rstrip("(.") for word in _LOGINS)})
           (?!\w{{0,20}}(?:method|type|names)|ing|or\b|ect|og) )
      \w{{0,24}} (?:(?:\.|::)\w{{1,20}})?
      (?: (?:["']?[ ]?[=:][ ]?[(\[]|\() (?=[^)]{{0,300}}["']|[^\n]{{0,99}}["'])
        | [ ](?=["'][\w.@-]+["'],) )
    # Whatever is called, one of these accounts is followed by its password.
    | (?<![\w./-]) (?P<account>{"|".join(_ACCOUNTS)})
      (?=["'`]?(?:,|[ ][/|])[ ]?["'`]?[^\s"'`]{{6}})"""
# A digit, a sign or an odd capital in a word. Most statements have none.
_ODD = re.compile(r"[\d!@#$%^&A-Z](?:(?<=[A-Za-z_-]\d)|(?<=[^A-Z])[A-Za-z]|(?<=[a-z].)[a-z]?[A-Z])")
# The line above belongs to the statement, or the line below answers it.
_LEADS_IN = re.compile(r"\s*(?:@\w|#\[|\[\w+\()")
_PROMPT = re.compile(r"""(?i)pass\w*: ?["']\)?;?$""")
# As people choose them: words and a number.
_CHOSEN = re.compile(r"(?:[A-Za-z]{3,}[-_.]?){1,3}\d{2,4}[!@#$%*?]{0,2}")
_COMPARED = re.compile(r"""["'](?: ?[=!]=|\.equals)""")
_PUNCTUATED = re.compile(r"[/:=,;.({<]")
# An address, a template or a pattern, or else a user's name.
_OTHER = re.compile(r":.*:|\{[\w#]|#/|\[\W|@tcp\(")
_NAMES_USER = re.compile(r"(?i)\buser\W{1,2}\Z")


def _nearby(match: re.Match[str], mode: Mode) -> Iterator[Span]:
    text, is_secret = match.string, bool(match["secret"])
    before = statements.line_before(text, match.start())
    if before[-60:].count(match[0]) > 1:  # In a dense row, reading around each would be slow.
        return
    first, last = match.end(), statements.end_of(text, match.end(), mode, 300)
    if is_secret:
        first = match.start() - len(before)
        if _LEADS_IN.match(above := statements.line_before(text, max(0, first - 1))):
            first -= len(above) + 1
        if _PROMPT.search(text, match.start(), last):
            last = statements.end_of(text, last + 1, mode, 300)
    if not _ODD.search(text, first, last):
        return
    is_keyed = match[0].lower().startswith(tuple(_KEYED.split()))
    for (start, end), label, _ in statements.literals(text, first, last, mode):
        value, is_quoted = text[start:end], text[start - 1] in "\"'"
        # The password mostly comes after a user's name, or an address.
        is_later = not label and (match["account"] or "," in text[match.end() : start])
        is_place = is_secret or is_later or (is_keyed and is_quoted)
        if len(value) < 6 or not is_place or is_property(label) or _OTHER.search(value):
            continue
        least = Look.GENERATED if _PUNCTUATED.search(value) else Look.STRONG
        is_compared = _COMPARED.match(text, end)
        if _CHOSEN.fullmatch(value) or is_compared or (is_later and is_quoted and not is_secret):
            least = Look.MIXED
        if look(value) >= least and not _NAMES_USER.search(text, max(0, start - 7), start):
            yield start, end


DETECTORS = (Detector([*_SECRETS, *_LOGINS, *_ACCOUNTS], _SIGN, _nearby),)
