"""What a query's wording asks for: tests, docs, a changelog, examples, or one definition."""

import re

from footnote.index.roles import Role

_DOCS = "(docs|documentation|manual|guide|tutorial)"

# A mention may be the project's own subject matter, so it is weak evidence.
_MENTIONS = {
    Role.TEST: r"\b(test(s|ed|ing|es)?|pruebas?)\b|\btest_|\bтест|测试|測試|テスト|테스트",
    Role.DOCS: rf"\b({_DOCS}|documented|readme)\b|文档|文檔|ドキュメント|문서",
    Role.CONFIG: r"\b(config(uration)? file|workflow|ci|dockerfile|makefile|toml|ya?ml)\b",
}
# These ask for such a file.
_REQUESTS = {
    Role.TEST: (
        r"\b(tests|specs|test cases?|test coverage) (for|of|on|that|which|cover\w*|check\w*)\b",
        r"\b(test|spec)s? (that|which|covers|checks|verifies|exercises|asserts)\b",
        r"\b(a|any|the|unit|integration|regression) (test|spec) for\b",
        r"\b(which|what|unit) tests?\b|\b(do|does) (we|it|anything) test\b",
        r"\b(is|are) .*\btested\b|^(tests|test for) ",
    ),
    Role.CHANGELOG: (r"\b(change ?log|release notes)\b|\bwhich (version|release) (add|fix|intro)",),
    Role.DOCS: (
        rf"\breadme\b|\b{_DOCS} (for|on|about|says?|explains?|describes?|recommends?)\b",
        rf"\b(in|to) the {_DOCS}\W*(,|$)|^(docs|documentation) | {_DOCS}\W*$",
        r"\b(is|are) .*\bdocumented\W*$",
        r"\b(documenta(ci[oó]n|ção|zione)|dokumentation|документаци[яию])\b",
        r"^how (do i|to|can i) (install|contribute|get started|run (the )?tests)\b",
    ),
    Role.EXAMPLE: (r"^(an? )?(examples?|samples?) (of|for)\b",),
}
_ANY_REQUEST = {role: re.compile("|".join(patterns)) for role, patterns in _REQUESTS.items()}
_BESIDE_TEST = re.compile(r"\b(?=([a-z]+) (tests?)\b|(tests?) ([a-z]+))")
_NAME = r"`?(?:\w+(?:\.|::|#|->))*(\w+)(?:\(\))?`?"
_LOOK_UP = re.compile(
    rf"(?i)(?:where(?: is|'s| are) (?:the )?{_NAME}(?: \w+)? (?:defined|declared|implemented)"
    rf"|(?:definition of|what is|class|def|func|function|struct) {_NAME}|{_NAME})\??"
)
# A request comes early, and the patterns must not be run over a pasted log.
_READ_CHARACTERS = 500


def mentioned_roles(text: str) -> list[Role]:
    start = text[:_READ_CHARACTERS].lower()
    return [role for role, pattern in _MENTIONS.items() if re.search(pattern, start)]


def role_phrases(text: str) -> list[list[str]]:
    """Pairs such as "test client" and "discover tests", which may name a part of the product."""
    pairs = _BESIDE_TEST.findall(text[:_READ_CHARACTERS].lower())
    return [list(filter(None, pair)) for pair in pairs]


def role_asked_for(text: str) -> Role | None:
    start = text[:_READ_CHARACTERS].lower().strip()
    asked = (role for role, patterns in _ANY_REQUEST.items() if patterns.search(start))
    return next(asked, None)


def name_looked_up(text: str) -> str | None:
    """The name, if the query is nothing but a request for its definition."""
    if not (match := _LOOK_UP.fullmatch(text[:_READ_CHARACTERS].strip())):
        return None
    name = match[match.lastindex or 0]
    # One plain word, such as "response", is more often a topic than a name.
    return None if name == match[0] and name.isalpha() and name.islower() else name
