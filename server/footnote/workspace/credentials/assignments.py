"""Values that are secret because of their name, as in `password = "..."` or `API_KEY=...`."""

import re
import string
from collections.abc import Iterator

from footnote.workspace.credentials import names
from footnote.workspace.credentials.detector import Detector, Mode, Span
from footnote.workspace.credentials.values import is_generated, is_random, is_scrambled

# Where a value is, and whether it is doubtful: written in a way that so often holds other things
# that only letters mixed with digits are taken for a secret.
Value = tuple[Span, bool]

_QUOTED = r"""
    (?:[rbufLN@]{1,2}\#?)? (?P<quote>\"\"\"|'''|\\?["'`])
    (?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\\\n])|''(?=\w)){1,4096}+) (?P=quote)
"""
# These only turn a string into another type. Any other call may take the name of the secret.
_WRAPPER = r"""
    (?:new[ ])? (?:\w{1,20}+(?:\.|::))?
    (?:[Ss]tring|str|from|of|Some|SecretStr(?:ing)?|\[\]byte|bytes) \( | Field\(default=
    | ConvertTo-SecureString[ ](?:-String[ ])? | \( | (?<==)\{ | <<
"""
_ASSIGNMENT = rf"""(?x)
    (?P<keyword>(?i:{"|".join(names.KEYWORDS)})) (?P<plural>[sS](?![a-z]))?+
    (?i:[_-]?\d{{1,2}}|[_.-]?(?:base|value|data|prod|production|dev|staging|live|old|new|hex|b64))?
    (?P<ending>(?:_|(?<=[a-z])[A-Z])[^\W_]{{1,16}}+(?:_[^\W_]{{1,16}}+)?+)?+ (?![A-Za-z0-9_])
    (?P<closed>\\?["'`]\]?|\[\w*\]|\*\*)?+
    (?:
        # An assignment, perhaps after a type.
        (?: :[ ]?[\w&'.\[\]<>?| ]{{1,30}}? (?=[ ]=[ ]|=\w*\(?["']) | [ ](?:As[ ])?[Ss]tring
          | [ ]\{{[ ]get;[^\n}}]{{0,20}}+\}} )?
        [^\S\n]{{0,40}}+ (?P<operator>===?|!==?|=>|:=|(?:\?\??|\|\|)=|<-|[:=])
        # The end of a bold label, or an anchor or a tag in YAML.
        (?: \*\*(?=[ ]) | (?<=:)[ ](?:&\w{{1,40}}+|!!str)(?=[ ]) )?+
        (?: (?:\s|\\\n){{0,80}}+ (?:(?:{_WRAPPER}|(?P<list>\[))\s{{0,80}}+){{0,2}} {_QUOTED}
          | (?P<block>[ ][|>][+-]?\n | \n(?=[ ]++[^\s:\#-][^\s:]*+(?:\n|$)))
          | \n[ ]{{1,40}}+ (?:default|value):[ ]["']? (?P<default>[^\s"']{{4,1000}}+)
          | (?P<gap>[^\S\n]{{0,40}}+) (?P<bare>[^\s"'`\\][^\n]{{3,500}}+) )
      # A name and a value as two fields, in XML, YAML, JSON or Terraform.
      | (?: ,?\s{{1,80}}+ (?:"|android:)?[Vv]alue"?[:=][ ]?
          | (?<=")[ ]\{{\n [^{{}}]{{0,300}}? default[ ]{{1,20}}+=[ ] )
        (?: {_QUOTED.replace("quote", "field_quote")} | (?P<field_word>[^\s"'`]{{4,1000}}+) )
      | (?: (?P<pair></\w{{1,9}}>\s{{0,80}}+<(?:value|string)) | (?:[ ][\w:]+="[^"\n]{{0,200}}+")* )
        > \s{{0,80}}+ (?:<!\[CDATA\[)? (?P<element>[^<>\n]{{4,1000}}?) (?:\]\]>)? \s{{0,80}}+ </
      # An argument, a default or an option.
      | (?P<joint> ,[ ]{{0,40}}+(?:default=|<<)? | [({{] | \)?[ ](?:or|\|\||\?\?)[ ]
          | (?P<space>[ ]is:?[ ] | [ ]{{1,40}}+\|[ ]{{1,40}}+ | [^\S\n]{{1,40}}+) )
        (?: {_QUOTED.replace("quote", "other_quote")}
          | (?(space)(?P<word>(?=[\w+/!@\#-]{{0,40}}?\d|\w++\n)[^\s"'`]{{6,1000}}+)|(?!)) )
    )
"""
# Whatever the syntax, a long word soon after the name: on its line, or on one that it opens.
_NEARBY = r"""(?x)
    (?P<keyword>(?i: password | secret | (?:api|access|auth|private)[_\ -]?(?:key|token) ))
    (?![a-rt-z]) (?:[^\n]{0,20}(?<=[:=(\[{])[ ]?["']{0,3}\n)? [^\n]{0,60}? (?<=[\s"'`(>])
    (?=[\w+/-]{0,40}?\d) (?P<value>[\w+/-]{20,4096}+=*+) (?=[\s"'`)<;,]|\.\s|\\["n]|\Z)
"""
# Calls that take a name and then its value.
_SETTER = re.compile(r"""\b(?:define|put|set\w*|[gs]etenv|env|fetch)(?:\( ?["']| :)$""")
_GETTER = re.compile(r"(?i)(?:^|[._])(?:get|read|load|fetch|find|lookup)\w+$")
# Where a space is enough between a name and its value.
_SPACED = re.compile(r"\s*(?:ENV |\| +)$|.* login \S+ $")
_USER = re.compile(r"""(?i)\b(?:user(?:name| id)?|uid|login)["']? ?[:=]""")
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_STRINGS_AND_COMMENTS = re.compile(
    r"""(?P<comment>(?:^|\s)(?:\#|//|--\s)|^\s*/?\*)|"(?:\\.|[^"\\])*+"|(?<!\w)'(?:\\.|[^'\\])*+'"""
    r"""|`[^`]*+`|(?P<open>["`]|(?<!\w)'|(?<=\b[fbr])')"""
)
_WORD_END = re.compile(r"""[\s"'`\\]|[;&][A-Za-z][A-Za-z_ ]*=""")
_EXPRESSION = re.compile(r"[\w.:@$>-]++[(\[<]|[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]\w*)+[,;)]*$")


def _assigned(match: re.Match[str], mode: Mode) -> Iterator[Span]:
    text, (before, name) = match.string, _name(match)
    if match["block"]:
        values = _block(text, match.end(), before) if mode == "config" else []
    else:
        values = [value] if (value := _value(match, mode, before, name)) else []
    if not values or names.is_property(match["ending"] or ""):
        return
    # Only beside a user's name are these sure to mean a password.
    is_short = name.lower() in ("pass", "pwd", "pw")
    if is_short and _USER.search(text, max(0, match.start() - 100), match.start()):
        name = "password"
    for (start, end), doubtful in values:
        doubtful |= bool(match["plural"] or match["ending"])
        if names.is_secret(name, text[start:end], doubtful):
            yield start, end


def _nearby(match: re.Match[str], mode: Mode) -> Iterator[Span]:
    value, (start, end) = match["value"], match.span("value")
    is_literal = mode != "code" or match.string[start - 1] in "\"'`\n"
    is_fact = names.is_property(match.string[match.end("keyword") : start])
    is_key = is_literal and not is_fact and is_generated(value)
    if is_key and names.is_secret(_name(match)[1], value, doubtful=True):
        yield start, end


def _name(match: re.Match[str]) -> tuple[str, str]:
    """What its line holds before the name, and the name up to the end of its keyword."""
    line = match.string[max(0, match.start() - 300) : match.start()].rpartition("\n")[2]
    before = line.rstrip(_NAME_CHARACTERS)
    name = line[len(before) :]
    return before, (name[1:] if before.endswith("\\") else name) + match["keyword"]


def _value(match: re.Match[str], mode: Mode, before: str, name: str) -> Value | None:
    if match["element"]:
        is_tag = match["pair"] or before.endswith(("<", ":", 'name="', 'key="', 'id="'))
        return (match.span("element"), False) if is_tag else None
    if match["field_quoted"]:
        return match.span("field_quoted"), False
    if match["field_word"] or match["default"]:
        return None if mode == "code" else (match.span(match.lastgroup or 0), False)
    inside = _enclosing(before)
    if match["closed"] and match["closed"].strip("\\]") == inside:
        inside = ""
    if match["bare"]:
        return _bare_value(match, mode, before, inside)
    if match["word"]:
        return _word(match, mode, before, name, inside)
    return _quoted_value(match, before, name, inside)


def _word(match: re.Match[str], mode: Mode, before: str, name: str, inside: str) -> Value | None:
    """One that follows its name with no operator, as in a command, a table or a sentence."""
    word, start = match["word"].rstrip(",;.)"), match.start("word")
    ends_line = match.string[match.end() : match.end() + 1] in ("\n", "")
    is_last = ends_line or word != match["word"]
    is_said = is_last and ("is" in match["space"] or not before.strip())
    is_pair = is_said or name.startswith("-") or _SPACED.match(before)
    is_literal = is_pair and (mode != "code" or inside) and not _EXPRESSION.match(word)
    is_setting = mode == "config" and ends_line and not before.strip()
    return ((start, start + len(word)), not is_setting) if is_literal else None


def _quoted_value(match: re.Match[str], before: str, name: str, inside: str) -> Value | None:
    group, joint = "quoted" if match["quoted"] else "other_quoted", match["joint"]
    if match[group.removesuffix("d")] == inside and match[group][0] in " ,.;:)]}+%&|<>":
        return None  # That quote ends a string, as in "password=" + password + "...".
    if not joint:
        if match["operator"] == ":" and before.rstrip("\"' ").endswith(("?", "case")):
            return None
        is_sure = match["operator"][:2] not in ("==", "!=") and not match["list"]
    elif joint == "(":
        if _GETTER.search(name):
            return None
        is_sure = bool(re.search(r"(?i)\.(?:set_?|with)?password$", name))
    elif match["space"]:  # A statement, as in SQL, Gradle or a C macro.
        is_whole_line = not before.strip() and match.string.startswith("\n", match.end())
        is_sure = match["keyword"].isupper() or is_whole_line
    else:
        is_sure = joint.startswith(",") and bool(_SETTER.search(before))
    return match.span(group), not is_sure


def _bare_value(match: re.Match[str], mode: Mode, before: str, inside: str) -> Value | None:
    start, rest, operator = match.start("bare"), match["bare"], match["operator"]
    if operator not in ("=", ":", ":=", "?=") or "arn:aws" in before:
        return None
    if before.endswith("${"):  # A default, as in ${PASSWORD:-value}.
        value = rest.partition("}")[0]
        return None if value[:1] == "?" else ((start + (rest[0] == "-"), start + len(value)), False)
    is_tight = operator == "=" and not match["gap"]
    starts_line = bool(re.fullmatch(r"""[\s+-]*(?:export |["'])?""", before))
    if mode == "code" and not inside:
        # A line of a shell script or of settings in a long string, but not a keyword argument.
        is_setting = is_tight and starts_line and re.fullmatch(r"[\w+/=!@#-]+", rest)
        is_literal = is_setting and (is_random(rest) or not rest.isidentifier())
        return (match.span("bare"), True) if is_literal else None
    word = _WORD_END.split(rest, maxsplit=1)[0].rstrip(",;.)}")
    if is_scrambled(word):
        return (start, start + len(word)), False
    # In YAML, the last three begin a tag, an anchor and an alias.
    if rest[0] in "=:{[(<|>" or (rest[0] in "!&*" and operator == ":"):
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
    # Notes and samples of configuration, where one word is all that follows the name.
    is_field = mode == "prose" and starts_line and operator == ":" and value == rest
    is_sure = is_pair or is_variable or is_field or (mode == "config" and inside != "#")
    return (start, start + len(value)), not is_sure


def _is_path_to_secret(value: str) -> bool:
    """Such as `settings.db_password`."""
    return value.lower().endswith(tuple(names.KEYWORDS))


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


DETECTORS = (
    Detector(names.TRIGGERS, _ASSIGNMENT, _assigned),
    Detector(["password", "secret", "api", "access", "auth", "private"], _NEARBY, _nearby),
)
