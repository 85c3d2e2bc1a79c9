from footnote.languages import LANGUAGES
from footnote.syntax.parse import outline

HEADER = """/* Speeds. */
#define SLOW 1
#define FAST(x) ((x) / 2) /* Halves. */

#define NONE
#define LONG(x) \\
    (x)
/*
#define OLD_ONE 1
#define OLD_TWO 2
*/
struct port {
    int speed;
#define UP 1
#define DOWN 2
};
"""


def test_a_run_of_defines_gives_each_its_own_line():
    macros = [d for d in outline(HEADER, LANGUAGES["c"]).definitions if d.kind == "macro"]
    assert [(d.symbol, d.start, d.line, d.end) for d in macros] == [
        ("SLOW", 1, 2, 2),
        ("FAST", 3, 3, 3),
        ("NONE", 5, 5, 5),
        ("LONG", 6, 6, 7),
        ("port.UP", 14, 14, 14),
        ("port.DOWN", 15, 15, 15),
    ]
