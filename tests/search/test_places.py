"""Stack traces, tool output and names become places in the workspace."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnote.search import places
from footnote.search.mentions import MOST_MENTIONS, mentions
from support.engine import open_engine, search
from support.files import write


def braces(opening, function, closing=""):
    """`total` is on lines 3-5, and `checkout` on lines 6-8."""
    one, two = (function.format(name) + " {\n  work();\n}\n" for name in ("total", "checkout"))
    return f"{opening}\n{one}{two}{closing}"


PYTHON = "import os\n\ndef total(items):\n    return sum(items)\n\ndef checkout():\n    total([])\n"
FILES = {
    "src/shop/__init__.py": "",
    "src/shop/cart.py": PYTHON,
    "src/shop/requests/models.py": PYTHON,
    "src/shop/my prices.py": PYTHON,
    "queue.py": "def get():\n    pass\n",
    "tests/test_cart.py": "class TestCart:\n    def test_sum(self):\n        checkout()\n",
    "package.json": '{\n  "name": "@acme/shop"\n}\n',
    "lib/cart.js": braces("\n", "function {}()"),
    "web/(store)/[id].ts": braces("\n", "function {}()"),
    "web/basket.ts": braces("\n", "function {}()"),
    "store/cart.go": braces("package store\n", "func (c *Cart) {}()"),
    "core/src/cart.rs": braces("\n", "fn {}()"),
    "jvm/com/shop/Cart.java": braces("package com.shop;\nclass Cart {", "void {}()", "}"),
    "jvm/Basket.kt": braces("package com.shop\n", "fun {}()"),
    "net/Till.cs": braces("namespace Shop.Sales;\nclass Till {", "void {}()", "}"),
    "app/cart.rb": "class Cart\n\n def total\n  work\n end\n def checkout\n  total\n end\nend\n",
    "app/Cart.php": braces("<?php\nclass Cart {", "function {}()", "}"),
    "native/cart.c": braces("\n", "void {}(void)"),
    "Makefile": "all:\n\tcc native/cart.c\n",
}
TRACES = {
    "src/shop/cart.py": [
        'Traceback (most recent call last):\n  File "/srv/shop/cart.py", line 7, in checkout\n'
        '    total([])\n  File "/srv/shop/cart.py", line 4, in total\n    return sum(items)\n'
        '  File "/usr/lib/python3.11/queue.py", line 171, in get\nTypeError: no',
        '  File "C:\\Users\\Jo Doe\\venv\\Lib\\site-packages\\shop\\cart.py", line 7, in checkout\n'
        '  File "C:\\Users\\Jo Doe\\venv\\Lib\\site-packages\\shop\\cart.py", line 4, in total\n'
        '  File "C:\\venv\\Lib\\site-packages\\requests\\models.py", line 4, in total\n',
        "src/shop/cart.py:7: in checkout\n    total([])\nsrc/shop/cart.py:4: in total\n",
        "src/shop/cart.py:7: \n_ _ _\n>  return sum(items)\nE  TypeError: no\n\n"
        "src/shop/cart.py:4: TypeError\n",
        'File "/a/shop/cart.py", line 4 in total\nFile "/a/shop/cart.py", line 7 in checkout',
    ],
    "lib/cart.js": [
        "TypeError: no\n    at Object.total [as sum] (/app/lib/cart.js:4:3)\n"
        "    at Layer.handle (/app/node_modules/other/lib/cart.js:1:5)\n"
        "    at async checkout (file:///C:/My Work/lib/cart.js:7:3)\n"
        "    at run (node:internal/cart:95:5)",
        "    at total (/x/node_modules/@acme/shop/lib/cart.js:4:3)\n"
        "    at /x/node_modules/@acme/shop/lib/cart.js:7:3\n    at /x/routes/cart.js:3:1",
    ],
    "web/(store)/[id].ts": [
        "  at total (webpack:///./web/(store)/[id].ts:4:1)\n"
        "  at checkout (webpack:///./web/(store)/[id].ts:7:1)"
    ],
    "store/cart.go": [
        "panic: no\n\ngoroutine 1 [running]:\nx.io/shop/store.(*Cart).total(0x0, {0x1, 0x2})\n"
        "\t/build/store/cart.go:4 +0x1d\nx.io/kit/store.Do()\n"
        "\t/root/go/pkg/mod/x.io/kit@v1.2.0/store/cart.go:1 +0x1\n"
        "x.io/shop/store.(*Cart).checkout.func1(...)\n\t/build/store/cart.go:7\n"
    ],
    "core/src/cart.rs": [
        "stack backtrace:\n   0: core::panicking::panic\n"
        "             at /rustc/90b35a623/library/core/src/cart.rs:72:14\n"
        "   1: shop::cart::total::h0123456789abcdef\n             at ./src/cart.rs:4:5\n"
        "   2: shop::cart::checkout::{{closure}}\n             at ./src/cart.rs:7:5\n"
    ],
    "jvm/com/shop/Cart.java": [
        "java.lang.Error: no\n\tat app//com.shop.Cart.checkout(Cart.java:7)\n"
        "\tat org.other.Cart.total(Cart.java:3)\nCaused by: java.io.IOException\n"
        "\tat com.shop.Cart.lambda$total$0(Cart.java:4) ~[shop.jar:1.0]\n\t... 3 more"
    ],
    "jvm/Basket.kt": [
        "\tat com.shop.BasketKt.total(Basket.kt:4)\n"
        "\tat com.shop.BasketKt$checkout$1.invoke(Basket.kt:7)"
    ],
    "net/Till.cs": [
        "   at Shop.Sales.Till.total(List`1 items) in C:\\My Work\\net\\Till.cs:line 4\n"
        "   at Shop.Sales.Till.<checkout>d__3.MoveNext() in /src/Till.cs:line 7"
    ],
    "app/cart.rb": [
        "/srv/app/cart.rb:4:in 'Cart#total': no (RuntimeError)\n"
        "\tfrom /var/lib/gems/3.1.0/gems/other-1.0/app/cart.rb:2:in `each'\n"
        "\tfrom /srv/app/cart.rb:7:in `block (2 levels) in checkout'"
    ],
    "app/Cart.php": [
        "PHP Fatal error:  Uncaught Error: no in /var/www/app/Cart.php:4\nStack trace:\n"
        "#0 /var/www/app/Cart.php(7): App\\Cart->total()\n"
        "#1 /var/www/vendor/acme/kit/app/Cart.php(2): App\\Cart->checkout()\n#2 {main}"
    ],
    "native/cart.c": [
        '#0  total (name=0x40 "a.c") at cart.c:4\n#1  0x00005555 in checkout () at cart.c:7',
        "    #0 0x4f5a in total /build/native/cart.c:4:3\n"
        "    #1 0x4f6b in shop::checkout(std::vector<int>&) const /build/native/cart.c:7:3",
        "==1==    at 0x1091: total (cart.c:4)\n==1==    by 0x1092: checkout (cart.c:7)",
    ],
}
DRESSED = {
    "plain": lambda text: text,
    "coloured": lambda text: text.replace("cart", "\x1b[1;31mcart\x1b[0m"),
    "logged": lambda text: "".join(f"web-1 | 2024/05/01 10:00:01 {n}\n" for n in text.split("\n")),
    "in JSON": lambda text: json.dumps({"stack": text}),
    "from Windows": lambda text: text.replace("\n", "\r\n"),
}


@pytest.fixture(scope="module")
def find(tmp_path_factory):
    with open_engine(write(tmp_path_factory.mktemp("work"), FILES)) as engine:
        snapshot = engine.retriever().snapshot
        yield lambda text: [
            (snapshot.name_of(s.file)[0], s.line, s.definition and s.definition.name)
            for s in places.find(snapshot, text).spots
        ]


@pytest.mark.parametrize("dress", DRESSED)
@pytest.mark.parametrize(("path", "trace"), [(p, t) for p in TRACES for t in TRACES[p]])
def test_a_trace_gives_the_users_frames_with_the_deepest_first(find, path, trace, dress):
    found = [place for place in find(DRESSED[dress](trace)) if place[1]]
    assert found == [(path, 4, "total"), (path, 7, "checkout")]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("native/cart.c:4:3: error: no", ("native/cart.c", 4, "total")),
        ("web\\basket.ts(7,3): error TS2304", ("web/basket.ts", 7, "checkout")),
        (" --> core/src/cart.rs:4:5", ("core/src/cart.rs", 4, "total")),
        ("[ERROR] /ci/jvm/com/shop/Cart.java:[4,3] no", ("jvm/com/shop/Cart.java", 4, "total")),
        ("Warning: no in /www/app/Cart.php on line 4", ("app/Cart.php", 4, "total")),
        ("/ci/lib/cart.js\n  4:3  error  no-undef", ("lib/cart.js", 4, "total")),
        ("#0  total (n=1)\n    at native/cart.c:7", ("native/cart.c", 0, "total")),
        ("    at Cart.other (/x/net/Till.cs:7:1)", ("net/Till.cs", 7, "checkout")),
        ("make: *** [Makefile:2: all] Error 1", ("Makefile", 2, None)),
        ("FAILED tests/test_cart.py::TestCart::test_sum[1]", ("tests/test_cart.py", 0, "test_sum")),
        ("https://x.org/a/b/blob/1a2b3c4/lib/cart.js#L4-L5", ("lib/cart.js", 4, "total")),
        ("what is `cart.py` for?", ("src/shop/cart.py", 0, None)),
        ("请看cart.py的代码", ("src/shop/cart.py", 0, None)),
        ("see shop/my prices.py:4.", ("src/shop/my prices.py", 4, "total")),
        ("from shop.cart import x", ("src/shop/cart.py", 0, None)),
        ("why does shop.cart.total fail", ("src/shop/cart.py", 0, "total")),
        ("use core::cart::checkout;", ("core/src/cart.rs", 0, "checkout")),
        ("   at Shop.Sales.Till.total(Int32 n)", ("net/Till.cs", 0, "total")),
        # The lines are those of another version, or of compiled code.
        ('File "/srv/shop/cart.py", line 7, in total', ("src/shop/cart.py", 0, "total")),
        ("    at checkout (/app/dist/basket.js:90:1)", ("web/basket.ts", 0, "checkout")),
    ],
)
def test_other_ways_to_name_a_place(find, text, place):
    assert find(text) == [place]


@pytest.mark.parametrize(
    "text",
    [
        "os.path and e.g. Node.js 1.2.3 at 10:30",
        'File "/opt/other/cart.py", line 4, in unheard_of',
        'File "/opt/custom/queue.py", line 2, in put',
        "https://docs.example.org/guide/cart.py",
        "shopping_cart.py:4",
    ],
)
def test_a_namesake_is_no_place(find, text):
    assert find(text) == []


def test_the_deepest_frame_of_a_very_long_trace_is_kept(find):
    frames = "".join(f'  File "/x/m{n}.py", line 1, in f\n' for n in range(5 * MOST_MENTIONS))
    found = find(f'{frames}  File "/x/shop/cart.py", line 4, in total\n')
    assert found == [("src/shop/cart.py", 4, "total")]


@given(st.lists(st.sampled_from([*'./\\:()<>#\n\t "%', "cart", "py", "4", " in ", "at ", "::"])))
def test_any_text_gives_only_lines_that_exist(find, pieces):
    assert all(line <= 9 for _, line, _ in find("".join(pieces)))


@pytest.mark.parametrize("piece", [".", "a.", "a/", "(", "at a (", "a.py:1 ", "\\n", "\x1b[", "<a"])
def test_a_megabyte_of_hostile_text_is_read(piece):
    assert len(mentions(piece * (1_000_000 // len(piece)) + " b.py:1")) <= 2 * MOST_MENTIONS


def test_a_search_puts_the_deepest_frame_or_the_named_line_first(root):
    queries = [(trace, path) for path in TRACES for trace in TRACES[path]]
    with open_engine(write(root, FILES)) as engine:
        for query, path in (*queries, ("lib/cart.js:4", "lib/cart.js")):
            first = search(engine, query)[0]
            assert first.path == path and first.start_line <= 4 <= first.end_line, query
