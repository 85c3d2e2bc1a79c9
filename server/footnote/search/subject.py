"""Whether a follow-up names anything to look for, or only speaks of the answer before it."""

from footnote.index.words import identifiers, split_identifier, stem
from footnote.search.query import STOP_WORDS

_WORDS = """
    again answer apologies bit brief bullet check chinese clarify clear clearer code concise
    confusing continue correct depth detail diagram doesn don double dr dutch easier elaborate eli
    english exactly example expand explain explanation first five french further german get give go
    good got great helpful hindi instead italian japanese keep korean last less like line list
    little long longer look lot make me mean more much nice now ok okay one paragraph part perfect
    plain please point portuguese previous put really repeat rephrase reply rewrite right russian
    said say second sense sentence short shorten shorter show simple simpler simplify simply sorry
    sound spanish step summarise summarize summary sure table technical tell term thank think third
    three time tl tldr too translate try two understand up use verbose version very way word wrong
    yes
"""
_ABOUT_THE_ANSWER = frozenset(map(stem, _WORDS.split()))


def has_subject(text: str) -> bool:
    """Claude can still search by itself, so a miss costs it one call."""
    for name in identifiers(text):
        words = [word for word in split_identifier(name) if not word.isdigit()]
        if words[1:] or any(map(_is_telling, words)):
            return True
    return False


def _is_telling(word: str) -> bool:
    return len(word) > 1 and word not in STOP_WORDS and stem(word) not in _ABOUT_THE_ANSWER
