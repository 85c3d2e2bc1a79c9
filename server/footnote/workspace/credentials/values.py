"""Telling a secret from the other things that stand where one could."""

import re

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_CHANGE = re.compile(r"(?=\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z](?![a-z]{2}))")
# Spaces, escapes, character ranges, templates, and the long words of a program.
_NOT_SCRAMBLED = re.compile(
    r"[\s\\]|a-[zf]|A-[ZF]|0-9|\$\{|\{\{|\$\(\w{2,40}\)"
    r"|(?<![^\W_])(?:[A-Z]?[a-z]{5,40}+|[A-Z]{5,40}+)[_.(\[]|(?i:pass|secret|token|key)"
)

_PLACEHOLDER = re.compile(
    r"""(?x)
      \$(?:[{(]|[A-Za-z_][A-Za-z_]*$|[A-Z_][A-Z0-9_]*$|\d$|env:|[a-z_]+(?:\.|->|\[))
    | [\#%@]?\{.*\}$ | \{\{ | \{% | <.*>$ | <% | \[.*\]$ | %\(\w+\)s | %s\W | %\w+%?$ | @\w+@$
    | __\w+__$ | (?i:your|insert|enter|replace|change)(?:[-_ .]?(?i:me)$|[-_ ]|[A-Z][a-z])
    | (.)\1*$ | \\x..$
    | .*(?:\.\.\.|…|(?i:xxxx)|\*\*\*|\$\{|\#\{|\\\(|\{\{|\{\w*\}|(?i:[-_ ]here)$)
    """
)
_REFERENCE = re.compile(
    r"""(?x) (?:~|\.{1,2})?/[\w.-]+(?:/[\w.-]*)*$ | [a-z][a-z0-9+]*:// | arn:aws:
    | [\w./-]+\.(?:pem|key|crt|json|txt|ya?ml|html?|php|[jt]sx?)$ | [~^<>=]*\d+\.\d+[\w.*-]*$
    | (?:[A-Z]+_)+(?:PASSWORD|PASS|SECRET|TOKEN|KEY)$ | (?:[a-z]+\.)+(?:password|secret|token|key)$
    | (?i:base64(?:url)?|utf-?8|[a-z-]*sha-?\d{1,3}|argon2\w*|pbkdf2\w*|[hre]s(?:256|512))$
    | __ | [a-z]+/[A-Za-z_]*(?i:password|secret|token)$
    """
)
_FILLERS = frozenset(
    """
    true false yes no on off null nil none undefined empty required optional string str text bool
    boolean int bytes any unknown default redacted masked hidden filtered todo example placeholder
    dummy fake sample test testing foo bar baz pass passwd password pwd secret token key api my the
    user username include omit same origin read write inherit env auto enabled disabled current
    new name passwort
    """.split()  # noqa: SIM905
)


def words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def is_placeholder(value: str, name: str = "") -> bool:
    """A template, a variable, a blank to fill in, or little more than the name said again."""
    if len(value) < 4 or _PLACEHOLDER.match(value):
        return not is_scrambled(value)
    if not re.fullmatch(r"[A-Za-z_\-.:/ ]+[\d?]?", value):
        return not any(map(str.isalnum, value))
    is_name = "".join(words(name)).endswith(value.lower())
    return is_name or set(words(value)) <= _FILLERS.union(words(name))


def is_reference(value: str) -> bool:
    """A path, an address, a version, or the name of a variable or an algorithm."""
    # One key in 64 begins with a slash.
    is_base64 = re.fullmatch(r"[A-Za-z0-9/]{32,}", value) and is_random(value)
    return bool(_REFERENCE.match(value)) and not is_base64


def is_mixed(value: str) -> bool:
    """One word of letters and digits, as few words of a language or a program are."""
    return bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value)) and " " not in value


def is_generated(value: str) -> bool:
    """Random, and not a row of short words either, as `ecdsa-sha2-nistp256` is."""
    is_one_case = value.islower() or value.isupper()
    return is_random(value) and not (is_one_case and not re.search(r"[^\W_]{12}", value))


def is_random(value: str) -> bool:
    """Long, and changing between digits, capitals and small letters more often than names do."""
    if len(value) < 16 or not re.fullmatch(r"[\w+/=.:~|!@#$%^&*-]+", value, re.ASCII):
        return False
    return len(_CHANGE.findall(value, 0, 400)) >= max(3, min(len(value) // 10, 8))


def is_scrambled(value: str) -> bool:
    """As a password manager writes them, with signs that could pass for code or a template."""
    if len(value) < 12 or _NOT_SCRAMBLED.search(value):
        return False
    signs = set(re.findall(r"[!@#$%^&*+=~?|<>;]", value))
    return len(_CHANGE.findall(value, 0, 400)) + len(signs) >= 4 and bool(signs)
