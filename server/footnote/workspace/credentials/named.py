"""Values that a telling name gives away: the one it is given, or else any in its statement."""

import re
import string
from collections.abc import Iterator

from footnote.workspace.credentials import names, statements
from footnote.workspace.credentials.detector import Detector, Mode, Span
from footnote.workspace.credentials.values import Look, is_scrambled, look

_ENDING = r"(?P<plural>[sS])?(?![a-z])(?P<ending>(?:\w|-(?=[A-Za-z])){0,40})"
# A key or a token that is followed by a plain word, or a call, is not being given a value.
_NAME = rf"""(?x) (?!pass\n) (?P<word> (?i:{"|".join(names.PASSWORDS)})
    | (?P<key>(?i:{"|".join(names.KEYS)}))
      (?![ ](?!is|to|or|string)[a-z-]{{0,20}}(?:[ .,\n]|"[ >])|[.)]) )
    {_ENDING}"""
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_KIND = re.compile(rf"(?ix)(?:{names.KINDS})[_ .-]?\Z")
_ODD_WORD = re.compile(
    r"""[0-9A-Z] (?:(?<=\d)[A-Za-z]|(?<=[A-Za-z]\d)|(?<=[a-z][A-Z])[a-z]?[A-Z])
    (?:[^\s"',]{6}|(?<=[^\s"',]{8}))""",
    re.VERBOSE,
)
_USER = re.compile(r"""(?i)\b(?:user(?:name| id)?|uid|login)["']? ?[:=]""")
# What may stand between a name and its value.
_GIVEN = re.compile(
    rf"""(?x) (?P<closed>\\?["'`]\]?|\[\w*\]|\*\*)?
    (?: (?: :[ ]?[\w&'.\[\]<>?| ]{{1,30}}? (?=[ ]=[ ]|=\w*\(?["']) | [ ](?:As[ ])?[Ss]tring
          | [ ]\{{[ ]get;[^\n}}]{{0,20}}\}} )?
        [^\S\n]{{0,40}} (?P<operator>=>|:=|(?:\?\??|\|\|)=|<-|:(?!:)|=(?!=[ =]))
        (?: \*\*(?=[ ]) | (?<=:)[ ](?:&\w{{1,40}}|!!str)(?=[ ]) )?
      | (?:[ ][\w:]{{1,40}}="[^"\n]{{0,200}}"){{0,5}} > \s{{0,80}} (?:<!\[CDATA\[)?
        (?P<element>[^\s<][^\n]{{2,1000}}?) (?:\]\]>)? \s{{0,80}} </
      | (?P<joint> [,(] | (?:\n[ ]{{0,40}}-|[ ](?:is|to|was):?|[ ]{{1,40}}\||)(?=[ \t]) ) )
    (?(element) |
      (?: (?P<block>[ ][|>][+-]?(?=\n) | (?=\n[ ]+[^\s:\#"'-][^\s:]*(?:\n|\Z)))
        # These only turn a string into another type. Any other call may take a secret's name.
        | (?:\s|\\\n){{0,80}}
          (?: (?: (?:new[ ])? (?:\w{{1,20}}(?:\.|::))?
                  (?:[Ss]tring|str|from|of|Some|Secret\w{{0,6}}|\[\]byte|bytes)? \(
                | ConvertTo-SecureString[ ](?:-String[ ])? | (?<==)\{{ | << ) \s{{0,80}} ){{0,2}}
          {statements.QUOTED}
        | (?P<gap>[^\S\n]{{0,40}}) (?P<bare>[^\s"'`\\][^\n]{{3,4096}}) ))"""
)
# These pass a name on to their value: `name: DB_PASSWORD`, then `value: ...`.
_RELAY = re.compile(r"(?i)\w*(?:value|default)|string|fallback|plaintext|with|body")
_SETTER = re.compile(r"""\b(?:define|put|set\w*|[gs]etenv|env|fetch)(?:\( ?["']| :)$""")
_EXPRESSION = re.compile(r"[\w.:@$>-]+[(\[<]|[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]\w*)+$|[:{\[(<|>]")
# A value that comes first: it is compared with the name, or piped to it.
_LEADING = re.compile(
    r"""["']([^\s"']{6,200})["'](?: ===? |\.equals\()[\w.$]*\Z"""
    r"""|\b(?:echo|printf) (?:-n )?["']?(?:\w+:)?([^\s"']{6,200})["']? \| [^|]*\Z"""
)


def _named(match: re.Match[str], mode: Mode) -> Iterator[Span]:
    text, start, end = match.string, match.start(), match.end()
    # Most keys and tokens are a program's own, with nothing near that could be a secret.
    is_plain = match["key"] and not _ODD_WORD.search(text, end, end + 100)
    if is_plain and not _KIND.search(text, max(0, start - 11), start):
        return
    line = statements.line_before(text, start)
    before = line.rstrip(_NAME_CHARACTERS)
    stem = line[len(before) + before.endswith("\\") :]
    name = stem + match["word"]
    if name.lower() in ("key", "token") and (kind := _KIND.search(before[-11:])):
        name = kind[0] + name
    bar = names.bar(name, match["ending"])
    if bar == names.LIKELY and not stem and _USER.search(text, max(0, start - 100), start):
        bar = names.SURE
    if not bar or "arn:aws" in before:
        return
    if match["plural"] or mode == "labels":
        bar = names.Bar(max(bar.given, Look.MIXED), bar.near)
    given = list(_given(text, end, mode, before, name, bar))
    yield from given
    if (given and text[end] != "(") or text.startswith(("@", "---"), end):
        return  # The rest is another matter, an address, or a key's body.
    if mode != "code":
        cells = statements.column(text, end, line + match[0])
        yield from (
            cell for cell in cells if look(text[slice(*cell)]) >= max(bar.given, Look.MIXED)
        )
    reach = 600 if bar.given <= Look.MIXED else 200
    if bar.near == Look.GENERATED and not _ODD_WORD.search(text, end, end + reach):
        return
    for literal in statements.literals(text, end, mode, line, reach):
        if _RELAY.fullmatch(literal.label):
            yield from _given(text, literal.label_end, mode, "<", name, bar)
        # In a sentence, most words with a digit are names.
        is_said = mode != "config" and (literal.is_bare or text[literal.span[0] - 1] == "`")
        least = max(bar.near, Look.STRONG) if is_said else bar.near
        if literal.label and not _RELAY.fullmatch(literal.label):  # It belongs to another name.
            if names.is_property(literal.label) or not (match["plural"] or bar == names.SURE):
                continue
            least = max(least, Look.STRONG)
        if look(text[slice(*literal.span)], name) >= least:
            yield literal.span
    first = _LEADING.search(line) if bar.near < Look.GENERATED else None
    if first and look(first[first.lastindex or 0]) >= Look.MIXED:
        offset, (left, right) = start - len(line), first.span(first.lastindex or 0)
        yield offset + left, offset + right


def _given(
    text: str, end: int, mode: Mode, before: str, name: str, bar: names.Bar
) -> Iterator[Span]:
    if not (match := _GIVEN.match(text, end)):
        return
    inside = statements.enclosing(before)
    if (match["closed"] or "").strip("\\]") == inside:
        inside = ""
    if match["block"] is not None:
        lines = statements.block(text, match.end(), len(before))
        is_value = mode != "code" and match["operator"] == ":"
        spans = [line.span(2) for line in lines if line[2][:5] != "-----"] if is_value else []
        is_sure = mode == "config"
    elif match["element"]:
        is_sure = before.endswith(("<", ":", 'name="', 'key="', 'id="'))
        spans = [match.span("element")] if is_sure else []
    elif match["bare"]:
        value, is_sure = _bare(match, mode, before, name, inside)
        start = match.start("bare") + match["bare"].find(value)
        spans = [(start, start + len(value))]
    else:
        # The quote may end a string, as in "password=" + password + "...".
        is_end = match["quote"] == inside and match["quoted"][:1] in " ,.;:)]}+%&|<>"
        spans = [] if is_end else [match.span("quoted")]
        is_sure = _is_given(match, before, name)
    least = bar.given if is_sure else max(bar.given, Look.MIXED)
    if match["joint"] == "(" and re.search(r"(?i)(?:\b|_)(?:get|read|load|fetch|find)\w+$", name):
        least = Look.GENERATED
    yield from (span for span in spans if look(text[slice(*span)], name) >= least)


def _is_given(match: re.Match[str], before: str, name: str) -> bool:
    """Whether the syntax hands the value to the name, so that even a plain word is a secret."""
    joint = match["joint"]
    if joint is None:
        return not (match["operator"] == ":" and before.rstrip("\"' ").endswith(("?", "case")))
    if joint == "(":
        is_alone = match.string.startswith(")", match.end())
        return is_alone and bool(re.search(r"(?i)(?:\.|set_?|with)password$", name))
    if joint == ",":
        return bool(_SETTER.search(before))
    # With only a space: an option, a keyword of SQL or C, or a line of two words.
    if match["bare"]:
        return not joint and " " not in match["bare"] and before.strip() in ("", "ENV")
    is_line = not before.strip() and match.string.startswith("\n", match.end())
    return not joint and (is_line or name.isupper() or name.startswith("-"))


def _bare(
    match: re.Match[str], mode: Mode, before: str, name: str, inside: str
) -> tuple[str, bool]:
    """A value without quotes, if it is a literal there, and whether it is surely the name's."""
    rest, operator = match["bare"], match["operator"]
    if before.endswith("${"):  # A default, as in ${PASSWORD:-value}.
        is_default = operator and rest[0] != "?"
        return rest.partition("}")[0].removeprefix("-") if is_default else "", mode == "config"
    is_tight = operator == "=" and not match["gap"]
    starts_line = bool(re.fullmatch(r"""[\s+-]*(?:export |["'<])?""", before))
    is_pair = is_tight and (before.endswith((";", "?", "&")) or bool(inside))
    value = statements.bare_word(rest, is_pair)
    if mode == "code" and not inside:  # Unless it is a line of a script, in a long string.
        is_script = is_tight and starts_line and value == rest and name.isupper()
        return value if is_script and not _EXPRESSION.match(value) else "", False
    if is_scrambled(value):
        return value, False
    # In YAML, these begin a tag, an anchor and an alias.
    if operator in (":", "=>") and rest[0] in "!&*":
        return "", False
    is_setting = mode == "config" and starts_line and not inside and bool(operator)
    if is_setting and not is_tight:
        value = re.split(r"\s[#;]|\s\\$", rest, maxsplit=1)[0].rstrip(" \t,")
    if _EXPRESSION.match(value) and not before.endswith((";", "?", "&")):
        is_odd = is_setting or (is_tight and look(value) == Look.STRONG)
        if not is_odd or not value[0].isalnum() or rest.rstrip(",; ").endswith((")", "]", "(")):
            return "", False
    if not operator:
        is_said = (match["joint"] or "").strip(" :").isalpha()
        is_option = name.startswith("-") and match["joint"] != "," and value[:1] != "-"
        is_placed = is_option or is_said or _is_given(match, before, name)
        is_given = is_placed and mode == "config" and not inside and not is_said
        return value if is_placed or "|" in (match["joint"] or "") else "", is_given
    is_field = mode != "code" and starts_line and operator == ":" and value == rest
    is_argument = rest[len(value) :][:1] in (",", ")") or "_" in value
    is_variable = is_tight and (not is_argument or name.isupper())
    return value, is_field or is_variable or (mode == "config" and inside != "#")


# The shortest are in many words, and are looked for only with what follows them.
_TRIGGERS = [
    word + after
    for word in names.PASSWORDS + names.KEYS
    for after in (" =:\"'_(" if word in ("pw", "pat") else [""])
]
DETECTORS = (Detector(_TRIGGERS, _NAME, _named),)
