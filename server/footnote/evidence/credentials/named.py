"""Values that a telling name gives away: the one it is given, or else any in its statement."""

import re
import string
from collections.abc import Iterator

from footnote.evidence.credentials import names, statements
from footnote.evidence.credentials.detector import Detector, Mode, Span
from footnote.evidence.credentials.values import Look, is_scrambled, look

_ENDING = r"(?P<plural>[sS])?(?![a-z])(?P<ending>(?:\w|-(?=[A-Za-z])){0,40})"
# A key or a token that is followed by a plain word, or a call, is not being given a value.
_NAME = rf"""(?x) (?!\bpass\n|\b[Pp]ass[ ][^=:]) (?P<word> (?i:{"|".join(names.PASSWORDS)})
    | (?P<key>(?i:{"|".join(names.KEYS)}))
      (?![ ](?!is|to|or|string)[a-z-]{{0,20}}(?:[ .,\n]|"[ >])|[.)]|Value|Path|word) )
    {_ENDING}"""
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_KIND = re.compile(rf"(?ix)(?:{names.KINDS})[_.-]?\Z")
_ODD_WORD = re.compile(
    r"""(?x) [0-9A-Z] (?:(?<=\d)[A-Za-z]|(?<=[A-Za-z]\d)|(?<=[a-z][A-Z])[a-z]?[A-Z])
    (?:[^\s"',]{6}|(?<=[^\s"',]{8}))"""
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
_RELAY = re.compile(r"(?i)-*(?:[\w-]*(?:value|default)|string|fallback|plaintext|with|body)")
_SETTER = re.compile(
    r"""(?i)\b(?:define|put|set\w*|[gs]etenv|env|fetch)(?:\( ?["']| :)[\w.-]*,$"""
    r"|(?:\.|set_?|with)password\($"
)
_LOOKUP = re.compile(r"(?i)(?:\b|_)(?:get|read|load|fetch|find)\w+$")
_EXPRESSION = re.compile(r"[\w.:@$>-]+[(\[<]|[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]\w*)+$")
_PAIR_END = re.compile(r"[;&][A-Za-z][A-Za-z_ ]{1,30}=")


def _named(match: re.Match[str], mode: Mode) -> Iterator[Span]:
    text, start, end = match.string, match.start(), match.end()
    # Most keys and tokens are a program's own, with nothing near that could be a secret.
    kind = match["key"] and _KIND.search(text, max(0, start - 11), start)
    if match["key"] and not kind and not _ODD_WORD.search(text, end, end + 100):
        return
    line = statements.line_before(text, start)
    before = line.rstrip(_NAME_CHARACTERS)
    name = line[len(before) + before.endswith("\\") :] + match["word"]
    bar = names.bar(name, match["ending"], bool(match["plural"]) or mode == "labels")
    is_short = name.lower() + match["ending"] in ("pass", "pwd", "pw")
    if is_short and _USER.search(text, max(0, start - 100), start):
        bar = bar and names.SURE
    if not bar or "arn:aws" in before or text.startswith(("@", "---"), end):
        return
    yield from (given := list(_given(text, end, mode, before, name, bar.given)))
    # In a dense row of such names, reading around each would be slow.
    if (given and text[end] != "(") or line[-60:].count(match["word"]) > 2:
        return
    last = statements.end_of(text, end, mode, 600 if bar.given <= Look.MIXED else 200)
    if bar.near == Look.MIXED or bar.given == Look.MIXED or _ODD_WORD.search(text, end, last):
        yield from _near(text, (end, last), mode, name, bar)


def _near(text: str, where: Span, mode: Mode, name: str, bar: names.Bar) -> Iterator[Span]:
    for (start, end), label, label_end in statements.literals(text, *where, mode):
        # In a sentence, most words with a digit are names.
        is_doubtful = mode != "config" and text[start - 1] not in "\"'"
        if _RELAY.fullmatch(label):
            yield from _given(text, label_end, mode, "<", name, bar.given)
        elif label and (bar.given > Look.MIXED or names.is_property(label)):
            continue
        elif label:
            is_doubtful = True
        if end - start >= 6 and look(text[start:end], name) >= max(
            bar.near, Look.STRONG if is_doubtful else 0
        ):
            yield start, end


def _given(text: str, end: int, mode: Mode, before: str, name: str, least: Look) -> Iterator[Span]:
    """The value that follows a name. Where the syntax leaves no doubt, even a plain word counts."""
    if not (match := _GIVEN.match(text, end)):
        return
    inside, joint, spans = statements.enclosing(before), match["joint"], []
    inside = "" if (match["closed"] or "").strip("\\]") == inside else inside
    if match["block"] is not None and mode != "code" and not joint:
        spans = list(statements.block(text, match.end(), len(before)))
        least = max(least, Look.WORD if mode == "config" else Look.MIXED)
    elif match["element"] and before.endswith(("<", ":", 'name="', 'key="', 'id="')):
        spans = [match.span("element")]
    elif match["bare"]:
        value, floor = _bare(match, "string" if mode == "code" and inside else mode, before, name)
        start = match.start("bare") + match["bare"].find(value)
        spans, least = [(start, start + len(value))], max(least, floor)
    # The quote may end a string, as in "password=" + password + "...".
    elif match["quoted"] and not (match["quote"] == inside and match["quoted"][0] in " ,.;:)]}+%&"):
        spans, is_choice = [match.span("quoted")], before.rstrip("\"' ").endswith(("?", "case"))
        if is_choice or (joint and not _SETTER.search(before + name + joint)):
            least = max(least, Look.STRONG if _LOOKUP.search(name) else Look.MIXED)
    yield from (span for span in spans if look(text[slice(*span)], name) >= least)


def _bare(match: re.Match[str], mode: str, before: str, name: str) -> tuple[str, Look]:
    """A value without quotes, and the least that it must look like where it stands."""
    rest, operator = match["bare"], match["operator"]
    is_tight, is_pair = operator == "=" and not match["gap"], before.endswith((";", "?", "&"))
    starts_line = re.fullmatch(r"""[\s+-]*(?:export |ENV |["'<])?""", before)
    value = re.split(r"""[\s"'`\\]""", rest, maxsplit=1)[0].rstrip(",;")
    if before.endswith("${"):  # A default, as in ${PASSWORD:-value}.
        return value.partition("}")[0].removeprefix("-") * (rest[0] != "?"), Look.MIXED
    if mode == "code":  # Only a line of a script, in a long string.
        return value if is_tight and starts_line and name.isupper() else "", Look.GENERATED
    if is_pair or mode == "string" or not is_scrambled(value):
        value = _PAIR_END.split(rest, maxsplit=1)[0][: len(value)].rstrip(",;.)}")
    is_setting = mode == "config" and not before.lstrip().startswith("#")
    is_call = not is_setting or rest.rstrip(",; ").endswith((")", "]", "("))
    if rest[0] in "{[(<|>:" + "!&*" * (operator == ":") or (is_call and _EXPRESSION.match(value)):
        return value, Look.MIXED if is_pair else Look.GENERATED
    if is_setting and starts_line and operator and not is_tight:
        return re.split(r"\s[#;]|\s\\$", rest, maxsplit=1)[0].rstrip(" \t,"), Look.WORD
    is_whole = starts_line and value == rest and (operator == ":" or is_setting)
    is_variable = is_tight and (name.isupper() or not re.match(r"\w*_|\w+[,)]", rest))
    is_option = is_setting and (operator or (name[0] == "-" and rest[0] != "-"))
    if is_whole or is_variable or is_option:
        return value, Look.WORD
    return value, Look.MIXED if operator or match["joint"] or name[0] == "-" else Look.STRONG


# These are in many words, and are looked for only with what follows them. "keyword" is no key.
_AFTER = {"pw": " =:\"'_(", "pat": " =:\"'_", "key": set(string.printable) - set("wW7")}
_TRIGGERS = [word + end for word in names.PASSWORDS + names.KEYS for end in _AFTER.get(word, [""])]
DETECTORS = (Detector(_TRIGGERS, _NAME, _named),)
