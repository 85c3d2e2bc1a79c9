"""Values that are secret because of their name, as in `password = "..."` or `API_KEY=...`."""

import re
import string
from collections.abc import Iterator

from footnote.workspace.credentials.detector import Detector, Mode, Span
from footnote.workspace.credentials.values import is_mixed, is_placeholder, is_random, words

# Where a value is, and whether it is doubtful: written in a way that so often holds other things
# that only letters mixed with digits are taken for a secret.
Value = tuple[Span, bool]

_KEYWORDS = "password passwd passphrase passcode pass pwd secret token key credential auth".split()  # noqa: SIM905
# Anything may be a password. Tokens and keys are also the stuff of parsers and maps, so unless
# the name says which kind it is, the value has to look random.
_SECRET_NAME = re.compile(
    r"""(?x) (?:password|passwd|passphrase|passcode|secret)$
    | (?:^|[ ]) (?:
        (?:db|database|mysql|pg|postgres|redis|smtp|mail|email|ftp|ssh|admin|root|user|auth|proxy
           |login|store|key|wifi) [ ]? (?:pass|pwd)
      | (?:api|access|auth|bearer|bot|refresh|secret|private|oauth|admin|deploy) [ ]? token
      | (?:api|access|secret|private|signing|encryption|master|auth|account|license) [ ]? key
    )$"""
)
_HARMLESS_NAME = re.compile(
    r"\b(?:public|pub|publishable|cache|idempotency|page|continuation|primary|foreign|sort|gpg)\b"
    r"|\b(?:bypass|compass|monkey)$"
)
# Messages, options and labels that are about a password: `invalidPassword: "Try again"`.
_ABOUT = re.compile(
    r"(?:^| )(?:is|has|use|show|hide|ask|no|invalid|wrong|missing|forgot|reset|change|enter"
    r"|label|err|error|msg|prompt|require|allow|type|field|url|route) "
)

_QUOTED = r"""
    [rbuLN@]{0,2} (?P<quote>\"\"\"|'''|\\?["'`])
    (?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\\\n])){1,4096}+) (?P=quote)
"""
_PATTERN = rf"""(?x)
    (?P<keyword>(?i:{"|".join(_KEYWORDS)}))
    (?i:[_-]?\d{{1,2}}|[_.-]?(?:base|value|data|prod|production|dev|staging|live|old|new|hex|b64))?
    (?P<plural>[sS])?+ (?![A-Za-z0-9_])
    (?P<closed>\\?["'`]\]?|\[\d*\]|\*\*)?+
    (?:
        # An assignment, perhaps after a type.
        (?: :[ ]?[\w&'.\[\]<>?| ]{{1,30}}? (?=[ ]=[ ]) | [ ]string )? [^\S\n]{{0,40}}+
        (?P<operator>===?|!==?|=>|:=|\?=|<-|[:=])
        (?: \s{{0,80}}+ (?:[(\[]\s{{0,80}}+)? {_QUOTED}
          | (?P<block>[ ][|>][+-]?\n | \n(?=[ ]++[^\s:\#-][^\s:]*+(?:\n|$)))
          | (?P<gap>[^\S\n]{{0,40}}+) (?P<bare>[^\s"'`=:{{\[(<|>\\][^\n]{{3,500}}+) )
      | > (?P<element>[^<>\n]{{4,1000}}+) </
      # A name and a value as two fields, in XML, YAML or JSON.
      | ,?\s{{1,80}}+ "?(?P<field>[Vv]alue)"? [:=][ ]?
        (?: {_QUOTED.replace("quote", "field_quote")} | (?P<field_word>[^\s"'`]{{4,1000}}+) )
      # An argument, a default or an option.
      | (?: ,[ ]?(?:default=)? | \( | \)?[ ](?:or|\|\||\?\?)[ ] | (?P<space>[^\S\n]{{1,40}}+) )
        (?: {_QUOTED.replace("quote", "other_quote")}
          | (?(space)(?P<word>(?=[\w+/-]{{0,40}}?\d)[^\s"'`]{{6,1000}}+)|(?!)) )
    )
"""
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_STRINGS_AND_COMMENTS = re.compile(
    r"""(?P<comment>(?:^|\s)(?:\#|//|--\s)|^\s*/?\*)|"(?:\\.|[^"\\])*+"|(?<!\w)'(?:\\.|[^'\\])*+'"""
    r"""|`[^`]*+`|(?P<open>["`]|(?<!\w)'|(?<=\b[fbr])')"""
)
_EXPRESSION = re.compile(r"[\w.:@$>-]++[(\[<]|[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]\w*)+[,;)]*$")
_REFERENCE = re.compile(
    r"""(?x) (?:~|\.{1,2})?/[\w.-]+(?:/[\w.-]*)*$ | [a-z][a-z0-9+]*:// | arn:aws:
    | [\w./-]+\.(?:pem|key|crt|json|txt|ya?ml|html?|php|[jt]sx?)$ | [~^<>=]*\d+\.\d+[\w.*-]*$
    | (?:[A-Z]+_)+(?:PASSWORD|PASS|SECRET|TOKEN|KEY)$ | (?:[a-z]+\.)+(?:password|secret|token|key)$
    """
)


def _named_value(match: re.Match[str], mode: Mode) -> Iterator[Span]:
    text = match.string
    line = text[max(0, match.start() - 300) : match.start()].rpartition("\n")[2]
    before = line.rstrip(_NAME_CHARACTERS)
    name = line[len(before) :] + match["keyword"]
    if match["block"]:
        values = _block(text, match.end(), before) if mode == "config" else []
    else:
        values = [value] if (value := _value(match, mode, before, name)) else []
    for (start, end), doubtful in values:
        if _is_secret(name, text[start:end], doubtful or bool(match["plural"])):
            yield start, end


def _value(match: re.Match[str], mode: Mode, before: str, name: str) -> Value | None:
    if match["element"]:
        is_tag = before.endswith(("<", ":")) or bool(match["closed"])
        return (match.span("element"), False) if is_tag else None
    if match["field_quoted"]:
        return match.span("field_quoted"), False
    if match["field_word"]:
        return None if mode == "code" else (match.span("field_word"), False)
    inside = _enclosing(before)
    if match["closed"] and match["closed"].strip("\\]") == inside:
        inside = ""
    if match["bare"]:
        return _bare_value(match, mode, before, inside)
    if match["word"]:
        is_option = name.startswith("--") or before.lstrip() in ("ENV ", "")
        is_literal = (mode != "code" or inside) and not _EXPRESSION.match(match["word"])
        return (match.span("word"), True) if is_option and is_literal else None
    group = "quoted" if match["quoted"] else "other_quoted"
    if match[group.removesuffix("d")] == inside and match[group][0] in " ,.;:)]}+%&|<>":
        return None  # That quote ends a string, as in "password=" + password + "...".
    if match["other_quoted"]:
        return match.span(group), not before.startswith("#define")
    is_branch = match["operator"] == ":" and before.rstrip("\"' ").endswith(("?", "case"))
    return None if is_branch else (match.span(group), match["operator"][:2] in ("==", "!="))


def _bare_value(match: re.Match[str], mode: Mode, before: str, inside: str) -> Value | None:
    start, rest, operator = match.start("bare"), match["bare"], match["operator"]
    if operator not in ("=", ":", ":=", "?=") or "arn:aws" in before:
        return None
    if before.endswith("${"):  # A default, as in ${PASSWORD:-value}.
        value = rest.partition("}")[0]
        return None if value[:1] == "?" else ((start + (rest[0] == "-"), start + len(value)), False)
    is_tight = operator == "=" and not match["gap"]
    starts_line = bool(re.fullmatch(r"""[\s-]*(?:export |["'])?""", before))
    if mode == "code" and not inside:
        # A line of a shell script or of settings in a long string, but not a keyword argument.
        is_setting = is_tight and starts_line and re.fullmatch(r"[\w+/=!@#-]+", rest)
        is_literal = is_setting and (is_random(rest) or not rest.isidentifier())
        return (match.span("bare"), True) if is_literal else None
    if rest[0] in "!&*" and operator == ":":  # A tag, an anchor or an alias in YAML.
        return None
    # One of several pairs, as in a connection string, a query or a command line.
    has_neighbour = before.endswith((";", "?", "&")) or re.match(r"[^\s;&]+[;&][\w ]+=", rest)
    is_pair = is_tight and bool(has_neighbour or (mode == "code" and "=" in before))
    if mode == "config" and starts_line and not inside:
        value = re.split(r"\s" if is_tight else r"\s[#;]|\s\\$", rest, maxsplit=1)[0].rstrip(" \t,")
        is_expression = value.endswith((")", "]")) or _is_path_to_secret(value)
    else:
        stop = r"""[\s"'`;&\\]""" if is_pair or inside else r"""[\s"'`]"""
        value = re.split(stop, rest, maxsplit=1)[0].rstrip(",;.)}")
        is_expression = bool(_EXPRESSION.match(value))
    if is_expression and _EXPRESSION.match(value) and not is_random(value):
        return None
    is_variable = is_tight and starts_line and match["keyword"].isupper()
    is_sure = is_pair or is_variable or (mode == "config" and inside != "#")
    return (start, start + len(value)), not is_sure


def _is_path_to_secret(value: str) -> bool:
    """Such as `settings.db_password`."""
    return value.lower().endswith(tuple(_KEYWORDS))


def _block(text: str, start: int, before: str) -> list[Value]:
    """The lines of a YAML value that starts below its name."""
    deeper = re.compile(rf"[ ]{{{len(before) + 1},}}+([^\n]+)\n?")
    spans: list[Value] = []
    while len(spans) < 200 and (line := deeper.match(text, start)):
        if not line[1].startswith("-----"):
            spans.append((line.span(1), False))
        start = line.end()
    return spans


def _enclosing(before: str) -> str:
    """The quote of the string that is open after this much of a line, "#" in a comment, or ""."""
    for found in _STRINGS_AND_COMMENTS.finditer(before):
        if found["open"]:
            return found["open"]
        if found["comment"]:
            return "#"
    return ""


def _is_secret(name: str, value: str, doubtful: bool) -> bool:
    phrase = " ".join(words(name))
    if is_placeholder(value, name) or _REFERENCE.match(value) or _HARMLESS_NAME.search(phrase):
        return False
    if is_random(value):
        return True
    if not _SECRET_NAME.search(phrase):
        last = phrase.rpartition(" ")[2]
        shortest = 6 if phrase == "pass" or last == "pwd" else 16
        may_be = last in ("pass", "pwd", "token") or name.endswith("_KEY")
        is_word = len(value) >= shortest and is_mixed(value) and "[" not in value
        return may_be and is_word and not doubtful
    if doubtful or _ABOUT.search(phrase):
        return len(value) >= 6 and is_mixed(value)
    if " " in value:  # A passphrase, unless it reads like a label or a sentence.
        is_phrase = re.fullmatch(r"[a-z0-9 ]+", value) or any(map(is_mixed, value.split()))
        return bool(is_phrase) and not set(words(value)) & {*_KEYWORDS}
    # The word "password" itself, in a translation.
    return value.isascii() or not value.isalpha() or value.islower()


DETECTORS = (Detector(_KEYWORDS, _PATTERN, _named_value),)
