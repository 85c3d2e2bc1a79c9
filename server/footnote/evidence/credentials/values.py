"""How much a value looks like a secret, whatever stands around it."""

import re
from enum import IntEnum


class Look(IntEnum):
    HARMLESS = 0  # A placeholder, a reference, a type, a rule, a selector or a label.
    WORD = 1  # swordfish
    MIXED = 2  # hunter2
    STRONG = 3  # Summer2024!
    GENERATED = 4


_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# Neighbours that words and names seldom have.
_ODD = re.compile(
    r"(?=\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z](?![a-z]{2})|[A-Z]{2}[a-z](?![a-z]{2})"
    r"|(?i:q[a-km-tv-z]|[jvz][b-df-hj-np-tv-x]|[b-df-hkmpw][qxz]))"
)
_LETTER = re.compile(r"[A-Za-z]")
_PATH = re.compile(r"(?:[a-z]|[A-Z][a-z]+\.\w+(?=\.))[\w-]*(?:(?:[./]|::)[A-Za-z_][\w-]*)+(?:/\d)?")
_SIGN = re.compile(r"[!@#$%^&*+=~?|<>;]")
_SPEAKABLE = re.compile(r"(?i)(?:[b-df-hj-np-tv-z]{0,3}[aeiouy]{1,2}){1,6}[b-df-hj-np-tv-z]{0,3}")
# Spaces, escapes, character ranges, templates, and words that a program would use.
_PROGRAM = re.compile(
    r"\s|\\[\w.]|a-z|A-Z|0-9|\$\{\w{2,40}[}:.]|\{\{[\w.]{2,40}\}|\$\(\w{3,40}\)"
    r"|(?i:passw|secret|token)|://"
)
_HARMLESS = re.compile(
    r"""(?x)
    # Variables and templates.
      \$(?:[{(]|(?:[a-z_]+(?:[A-Z][a-z]+)*|(?:[A-Z][a-z]+)+|[A-Z_][A-Z0-9_]*|\d)$|env:
        |[a-z_]+(?:[./\[]|->)|\$?[A-Z_]{3,40}/)
    | [\#%@]?\{.*\}$ | \{% | <.*>$ | <% | \[.*\]$ | %\(\w+\)s | %[sv]\W | %\w+%$ | @\w+@$ | __
    | .*(?:\$\{|\#\{|\\\(|\{\{|\{[\w.()]*\}|\$[A-Z]{2,20}_|\$\(\w+\)|\\0) | \\x..$
    # Blanks to fill in.
    | (?i:your|insert|enter|replace|change)(?:[-_ .]?(?i:me)$|[-_ ]|[A-Z][a-z]+\D*$) | (.)\1*$
    | .*(?:\.\.\.|…|(?i:xxxx)|\*\*\*|(?i:[-_ ]here)$)
    # Paths, addresses, versions, numbers, and the names of other settings.
    | (?:~|\.{1,2}|(?!.*[^\W_]{20}))/[\w.-]+(?:/[\w.-]*)*$ | .*(?:://|arn:aws) | [A-Z]:\\
    | jdbc: | [/\#][a-z]+[\#-][a-z-]+$ | \*[\w*]+\*$
    | .*(?:&(?:[lg]t|amp|r?s?quot?)\b|\][=(]|\(\)$)
    | [\w./@+-]+\.(?:pem|key|crt|json|txt|ya?ml|html?|php|[jt]sx?|py|sh|kt|md|com|org|net|io)$
    | [~^<>=v]*\d+\.\d+[\w.*-]*$ | 0x[\dA-Fa-f]{1,8}[UL]*$ | [a-z_]+=\w{1,5}$
    | /?\?\w+= | .*="%s | [a-z_]+%$ | (?:\w+=)?[a-z]+\d?[&;][a-z]{3,20}\d?=[a-z]+\d?$
    | (?:[A-Z][A-Z0-9]*_)+(?:PASSWORD|PASS|SECRET|TOKEN|KEY)$
    | (?:[a-z_]+[./])+[A-Za-z_]*(?i:password|secret|token|key)$
    | [\w.+-]+@(?:localhost|[a-z-]+(?:\.[a-z]+)+)$
    # Types, validation rules, selectors and patterns.
    | \[?(?:String|Int|ID|Boolean|Secure?t?Str\w*|(?i:n?(?:var)?char)\(\d+\))[!?\]]*$
    | (?:[a-z_]+(?::[\w,.]+)?\|)+[a-z_]+(?::[\w,.]+)?$ | (?:min|max|size):\d+$
    | [a-z]*[\#.][A-Za-z_-]*(?i:pass|pw|secret|token|key|login|input|field)[A-Za-z_-]*\d?$
    | [\w\#.-]*\[[\w-]+[*^$]?=.*\] | //[\w*]+\[ | .*(?:\[.{0,20}(?:a-z|A-Z|0-9)|\\[dws][+*{]|\.\*)
    """
)
# Algorithms, encodings and the like, whose digits say nothing.
_TERM = re.compile(
    r"""(?x) (?:(?<![A-Za-z])|(?=[A-Z]))
    (?i: (?:sha|md|aes|rsa|[hrep]s|utf|u?int|float|base|crc|ipv|x|ed|nistp|ecdsa|cp|iso|latin|pkcs)
         [-_]?(?:[1-8]|1[126]|32|64|86|128|224|256|384|509|512|1252|2048|4096|8859|25519)
       | (?:rfc|cve|pep|gh|issue)[-_]?[\d-]+ | (?:tls|ssl|http|socks|python|sqlite)v?[\d._]{1,4}
       | argon2(?:id|i|d)? | pbkdf2 | oauth[12]? | [bs]crypt | chacha20 | poly1305 | v\d | s3 | ec2
       | k8s | 2fa | b64 ) (?!\d)"""
)
_FILLERS = frozenset(
    """
    true false yes no on off null nil none undefined empty required optional string str text bool
    boolean int bytes any unknown default redacted masked hidden filtered todo example placeholder
    dummy fake sample test testing foo bar baz pass passwd password pwd secret token key api my the
    user username include omit same origin read write inherit env auto enabled disabled current
    new name hashed encrypted confirmed nullable plaintext hmac scram url value number object
    passwort kennwort senha wachtwoord parola lozinka salasana heslo adgangskode passord
    """.split()  # noqa: SIM905
)
_SENTENCE = re.compile(r"(?i)\b(?:password|secret|token|key|must|should|cannot|required|invalid)\b")


def words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def look(value: str, name: str = "") -> Look:
    value = value[:200]
    if len(value) < 4 or not any(map(str.isalnum, value)):
        return Look.HARMLESS
    if len(value) >= 12 and (is_generated(value) or is_scrambled(value)):
        return Look.GENERATED
    if _HARMLESS.match(value):
        return Look.HARMLESS
    plain = _TERM.sub("", value)
    if re.fullmatch(r"[A-Za-z_.:/ -]*[\d?]?", plain):  # Perhaps only the name said again.
        said = words(name)
        if "".join(said).endswith(value.lower()) or set(words(plain)) <= _FILLERS.union(said):
            return Look.HARMLESS
    if " " in value:  # A passphrase, unless it reads like a label or a sentence.
        is_phrase = re.fullmatch(r"[a-z0-9 ]+", value) or re.search(r"[A-Za-z]\d", plain)
        return Look.WORD if is_phrase and not _SENTENCE.search(value) else Look.HARMLESS
    if not value.isascii() and not re.search(r"[\d!@#$%&*]", value):  # A translated label.
        return Look.WORD if value.islower() else Look.HARMLESS
    has_sign = re.search(r".[!@#$%^&]|^\w+\*\w*$", plain)
    has_both_cases = plain not in (plain.lower(), plain.upper())
    is_mixed = has_sign or re.search(r"\d", plain) or (has_both_cases and _is_odd(plain, 2))
    if len(value) < 6 or not is_mixed or _PATH.fullmatch(value) or len(_LETTER.findall(plain)) < 3:
        return Look.WORD
    is_strong = has_sign or has_both_cases or (len(value) >= 12 and value.isalnum())
    return Look.STRONG if is_strong and len(value) >= 8 else Look.MIXED


def is_generated(value: str) -> bool:
    """Long, and changing between digits, capitals and small letters more often than names do."""
    if len(value) < 16 or not re.fullmatch(r"[\w+/=.:~|%-]+", value, re.ASCII) or "://" in value:
        return False
    # In one case, it may be a row of short words, as `ecdsa-sha2-nistp256` is.
    if (value.islower() or value.isupper()) and not re.search(r"[^\W_]{12}", value):
        return False
    return _is_odd(value, max(3, min(len(value) // 7, 10)))


def is_scrambled(value: str) -> bool:
    """As a password manager writes them, with signs that could pass for code or a template."""
    signs = len(set(_SIGN.findall(value, 0, 200)))
    is_candidate = len(value) >= 12 and signs > 0 and not _PROGRAM.search(value, 0, 200)
    return is_candidate and _is_odd(value, 4 - signs)


def _is_odd(value: str, least: int) -> bool:
    """It has so many odd neighbours, and less than half of it could be read aloud."""
    value = _TERM.sub("-", value[:200])
    if len(_ODD.findall(value)) < least:
        return False
    long = (word for word in _WORD.findall(value) if 3 + word.islower() <= len(word) <= 14)
    spoken = sum(len(word) for word in long if _SPEAKABLE.fullmatch(word) and not _ODD.search(word))
    return spoken * 2 < sum(map(str.isalnum, value))
