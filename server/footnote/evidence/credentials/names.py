"""What a name, such as `DB_PASSWORD` or `cache_key`, says about the values around it."""

import re
from functools import lru_cache
from typing import NamedTuple

from footnote.evidence.credentials.values import Look, words


class Bar(NamedTuple):
    """The least that a value must look like, if it is given to the name, or only near it."""

    given: Look
    near: Look


SURE = Bar(Look.WORD, Look.MIXED)
LIKELY = Bar(Look.MIXED, Look.STRONG)
# Tokens and keys are also the stuff of parsers and maps.
POSSIBLE = Bar(Look.STRONG, Look.GENERATED)
REMOTE = Bar(Look.GENERATED, Look.GENERATED)

PASSWORDS = """
    password passwort passwd passphrase passcode pass pwd pw psk securestring secret
    credential creds mnemonic
""".split()  # noqa: SIM905
KEYS = ["token", "key", "authorization", "auth", "pat", "salt", "pepper"]
# These make a key or a token a secret one.
KINDS = """api|access|auth|bearer|bot|refresh|secret|private|admin|deploy|signing|encryption|master
    |account|license|shared"""

_BARS = {
    SURE: rf"""(?x) passwor[dt]$ | passwd$ | passphrase$ | passcode$ | secret$ | \bpsk$
        | (?:{KINDS}) [ ]? (?:key|token)$ | \bmnemonic$ | secure[ ]string$
        | (?:db|database|sql|pg|postgres|redis|smtp|mail|ftp|ssh|admin|root|user|auth|proxy|login
            |store|key|wifi|bind|become|sudo|hash|require(?=pass)) [ ]? (?:pass|pwd?)$""",
    LIKELY: r"(?:(?<!by)(?<!com)(?<!get)(?<!x)pass|pwd|pw|credential|creds)$",
    POSSIBLE: r"(?:token|auth|\w key)$",
    REMOTE: r"(?:(?<!mon)key|authorization|\bpat|salt|pepper)$",
}
_PUBLIC = re.compile(
    r"\b(?:public|pub|publishable|cache|idempotency|page|continuation|primary|foreign|sort)\b"
    r"|gpg key$"
)
# Messages, options and labels that are about a password: `invalidPassword: "Try again"`.
_ABOUT = re.compile(
    r"\b(?:is|has|use|show|hide|ask|no|invalid|wrong|missing|forgot|reset|change|enter"
    r"|label|err|error|msg|prompt|require|allow|type|field|url|route|existing|pull) "
)
_PROPERTY = re.compile(
    r"\b(?:id|name|file|path|dir|ur[il]|uuid|arn|ref|field|input|label|type|kind|format|header"
    r"|prefix|suffix|len|length|size|alg|algo|algorithm|method|mode|scheme|cipher|encoding|encoder"
    r"|encryption|hash|hasher|digest|fingerprint|checksum|version|pattern|regex|re|char|character"
    r"|alphabet|env|var|class|error|message|policy|ttl|timeout|expiry|lifetime|pub|public|rule"
    r"|commit|sha|image|host|user|username|description|help|href|src|integrity)s?\b"
)
_SAME = re.compile(r"(?:base|value|data|string|text|prod|production|dev|staging|old|new|hex|b)?")


def is_property(name: str) -> bool:
    """It is for some fact about a secret, as the end of `PASSWORD_FILE` is."""
    return bool(_PROPERTY.search(" ".join(words(name))))


@lru_cache(maxsize=4096)
def bar(name: str, ending: str, is_vague: bool) -> Bar | None:
    """`name` stops after its telling word, and `ending` is the rest, as in `PASSWORD` `_ADMIN`."""
    phrase = " ".join(words(name))
    found = next((each for each, pattern in _BARS.items() if re.search(pattern, phrase)), None)
    if not found or _PUBLIC.search(phrase) or is_property(ending):
        return None
    if found == POSSIBLE and phrase.endswith("key") and not name.isupper():
        return REMOTE
    if _ABOUT.search(phrase) or not _SAME.fullmatch("".join(words(ending))):
        return LIKELY if found == SURE else REMOTE
    return Bar(max(found.given, Look.MIXED), found.near) if is_vague else found
