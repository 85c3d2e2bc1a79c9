"""What a name, such as `DB_PASSWORD` or `cache_key`, says about the value stored under it."""

import re

from footnote.workspace.credentials.values import (
    is_mixed,
    is_placeholder,
    is_random,
    is_reference,
    is_scrambled,
    words,
)

KEYWORDS = """
    password passwort passwd passphrase passcode pass pwd pw psk secret token key credential creds
    authorization auth pat salt mnemonic
""".split()  # noqa: SIM905
# The shortest are in many words, and are looked for only with what follows them.
TRIGGERS = [
    keyword + after
    for keyword in KEYWORDS
    for after in (" =:\"'" if keyword in ("pw", "pat") else [""])
]

# Anything may be a password. Tokens and keys are also the stuff of parsers and maps, so unless
# the name says which kind it is, the value has to look random.
_SECRET_NAME = re.compile(
    r"""(?x) (?:passwor[dt]|passwd|passphrase|passcode|secret|\bpsk)$
    | (?:^|[ ]) (?:
        (?:db|database|mysql|pg|postgres|redis|smtp|mail|email|ftp|ssh|admin|root|user|auth|proxy
           |login|store|key|wifi|bind|require(?=pass)) [ ]? (?:pass|pwd?)
      | (?:api|access|auth|bearer|bot|refresh|secret|private|oauth|admin|deploy) [ ]? token
      | (?:api|access|secret|private|signing|encryption|master|auth|account|license) [ ]? key
    )$"""
)
_HARMLESS_NAME = re.compile(
    r"\b(?:public|pub|publishable|cache|idempotency|page|continuation|primary|foreign|sort|gpg)\b"
    r"|(?:\b(?:bypass|compass|monkey)|\Bpat)$"
)
# Messages, options and labels that are about a password: `invalidPassword: "Try again"`.
_ABOUT = re.compile(
    r"(?:^| )(?:is|has|use|show|hide|ask|no|invalid|wrong|missing|forgot|reset|change|enter"
    r"|label|err|error|msg|prompt|require|allow|type|field|url|route|existing|pull) "
)
_SENTENCE_WORDS = {*KEYWORDS, "must", "should", "cannot", "required", "invalid", "characters"}
# In `PASSWORD_ADMIN` the last word says whose it is, but not in `PASSWORD_FIELD`.
_PROPERTY = re.compile(
    r"\b(?:id|name|file|path|dir|ur[il]|uuid|arn|ref|field|input|label|type|kind|format|header"
    r"|prefix|suffix|len|length|size|alg|algo|algorithm|method|mode|scheme|cipher|encoding|encoder"
    r"|encryption|hash|hasher|digest|fingerprint|checksum|version|pattern|regex|re|char|character"
    r"|alphabet|env|var|class|error|message|policy|ttl|timeout|expiry|lifetime|pub|public"
    r"|rule|commit)s?\b"
)


def is_property(ending: str) -> bool:
    """With this after its keyword, a name is for some fact about a secret."""
    return bool(_PROPERTY.search(" ".join(words(ending))))


def is_secret(name: str, value: str, doubtful: bool) -> bool:
    phrase = " ".join(words(name))
    if is_placeholder(value, name) or is_reference(value) or _HARMLESS_NAME.search(phrase):
        return False
    if is_random(value):
        return True
    if not _SECRET_NAME.search(phrase):
        last = phrase.rpartition(" ")[2]
        if last == "mnemonic":  # A wallet's, not an assembler's.
            return bool(re.fullmatch(r"[a-z]+(?: [a-z]+){11,23}", value))
        shortest = 12 if value.isalnum() else 16
        shortest = 6 if phrase == "pass" or last in ("pwd", "pw", "creds") else shortest
        may_be = last in ("pass", "pwd", "pw", "token", "creds") or name.endswith("_KEY")
        is_word = len(value) >= shortest and is_mixed(value) and "[" not in value
        return may_be and (is_word or is_scrambled(value)) and not doubtful
    if doubtful or _ABOUT.search(phrase):
        return (len(value) >= 6 and is_mixed(value)) or is_scrambled(value)
    if " " in value:  # A passphrase, unless it reads like a label or a sentence.
        is_phrase = re.fullmatch(r"[a-z0-9 ]+", value) or any(map(is_mixed, value.split()))
        return bool(is_phrase) and not set(words(value)) & _SENTENCE_WORDS
    # The word "password" itself, in a translation.
    is_translation = not value.isascii() and (value.isalpha() or not re.search("[!-~]", value))
    return value.islower() or not is_translation
