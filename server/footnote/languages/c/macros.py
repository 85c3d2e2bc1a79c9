"""Rewriting the macros that a grammar cannot see through. No line moves."""

import re

_LONG_DEFINE = re.compile(rb"(\n[ \t]*+#[ \t]*+define[ \t]++\w++)(?>.*+(?<=\\)\n)++.*+")
# `TEST(suite, name) {` and `SYSCALL_DEFINE1(name, int, fd) {` define functions.
_DEFINER = re.compile(
    rb"\n([A-Z][A-Z0-9_]{3,}+)\((\w++)(?:, ?(\w++)(?=\)))?[^(){};]{0,400}+\)(?=\s?\{)"
)
# `UNUSED(static int name(int a)) {` wraps a whole signature.
_WRAPPER = re.compile(rb"\n[A-Z][A-Z0-9_]{3,}+\(([\w *]{1,200}+\([^(){};]{0,400}+\))\)(?=\s?\{)")
# `DECLARE_KIND(unsigned int, );` is no declaration that the grammar knows.
_EXPANSION = re.compile(rb"\n[A-Z][A-Z0-9_]{3,}+\((?>[^()\n{}]++|\([^()\n]*+\))*+\);")
# As in `typedef BOOL (WINAPI *callback)(int)`.
_CONVENTION = re.compile(rb"\([A-Z]{4,}+ ?(?=\* ?\w++\)\s*+\()")
# A word in the style of a macro, before another word or the end of its line.
_MACRO = re.compile(
    rb"[A-Z_](?<!\w.)(?<!define .)(?:[A-Z0-9_]{3,}+|(?<=_)_[a-z]\w*+)(?>\([\w:, \"]{0,60}+\))?+"
    rb"(?= [*\w{]|\n)"
)
_TYPE_AND_NAME = re.compile(
    rb" (?:[\w:<>,]{1,100}+[ *&\n]{1,9}+[\w~]|operator\b|template\b|\w++\([^(){};]*+\)\s*+:)"
)
_NAME = re.compile(rb"[ \n]\**+[\w:]{1,200}+ ?[(,;)=]")
_AFTER_TYPE = re.compile(rb"(?:\b(?:void|int|char|long|bool|\w+_t|[us]\d\d?)|\*) ?\Z")
_CLASS_NAME = re.compile(rb" \w{1,200}+\s?(?:[{:]|final)")
# As in `int count __read_mostly;`, where the name has already been given.
_TRAILING = re.compile(rb" __(?>\w++(?>\(\w++\))?+ __){0,4}+\w++(?<!_t)(?>\(\w++\))?+(?=;| =)")
_DECLARED = re.compile(
    rb"(?:[\])}] ?|(?:\*|\b(?!static|const|extern|volatile|struct|union|enum|typedef)\w++ )"
    rb"(?!(?:int|char|long|short|double|const)\Z)\w++)\Z"
)
_ATTRIBUTE = re.compile(rb"__attribute__ ?\(\((?>[^()\n]|\([^()\n]{0,99}+\)){0,200}+\)\)")
# As in `static void printflike(1, 2) name(...)`.
_NUMBERS = re.compile(rb"\(\d++, ?\d++\)(?=\s\*?\w)")
_NUMBERED = re.compile(rb" \w++" + _NUMBERS.pattern)


def without_macros(source: bytes) -> bytes:
    source = _LONG_DEFINE.sub(_empty_define, b"\n" + source)
    source = _WRAPPER.sub(rb"\n\1", _DEFINER.sub(_plain_function, source))
    source = _CONVENTION.sub(b"(", _EXPANSION.sub(b"\n", source))
    source = _ATTRIBUTE.sub(b"", _TRAILING.sub(_drop_trailing, source))
    # Looking for the bracket is several times faster than looking at every word.
    if _NUMBERS.search(source):
        source = _NUMBERED.sub(b"", source)
    return _MACRO.sub(_drop_annotation, source)[1:]


def _empty_define(define: re.Match[bytes]) -> bytes:
    return define[1] + b" \\\n" * (define[0].count(b"\n") - 1) + b"0"


def _plain_function(header: re.Match[bytes]) -> bytes:
    name = header[3] if header[3] and b"TEST" in header[1] else header[2]
    return b"\nvoid %b(%b)" % (name, b"\n" * (header[0].count(b"\n") - 1))


def _drop_trailing(word: re.Match[bytes]) -> bytes:
    start = word.start()
    return b"" if _DECLARED.search(word.string, max(0, start - 80), start) else word[0]


def _drop_annotation(macro: re.Match[bytes]) -> bytes:
    """Nothing for an annotation, such as `EXPORT` or `__init`, and the word itself otherwise."""
    source, (start, end) = macro.string, macro.span()
    above, newline, before = source[max(0, start - 80) : start].rpartition(b"\n")
    if b"#" in before:
        return macro[0]
    if newline and not before.strip() and source[end] == ord("\n"):
        # Alone on its line, it is an annotation, unless it ends a list or is the type of the
        # function below.
        ends_statement = above.rstrip().endswith((b";", b"{", b"}", b"*/")) or b"," not in above
        is_name = source.startswith(b"\n{", end) and b"(" in macro[0] and b"(" not in above
        is_kept = is_name or _NAME.match(source, end) or (before and not ends_statement)
        return macro[0] if is_kept else b""
    if source.startswith(b" {", end):
        # After a signature, as opposed to the name of a type or a loop.
        signature = (above + before).rstrip()
        return (
            b""
            if signature.endswith((b" const", b" override", b")")) and b"(" in macro[0]
            else macro[0]
        )
    is_annotation = (
        _TYPE_AND_NAME.match(source, end)
        or (before.endswith((b"class ", b"struct ")) and _CLASS_NAME.match(source, end))
        or (_NAME.match(source, end) and _AFTER_TYPE.search(before))
    )
    return b"" if is_annotation else macro[0]
