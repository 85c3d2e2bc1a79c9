import pytest

from footnote.base.errors import FootnoteError
from footnote.navigate.listing import MOST_CHARACTERS, MOST_MATCHES
from support.engine import open_engine
from support.files import write

FILES = {
    "shop/cart.py": "class Cart:\n    # The sum.\n    def total(self):\n        return 1\n",
    "shop/bill.py": "def total():\n    return 2\n",
    "shop/pay.py": "from shop.bill import total as sum_up\n\ndef pay():\n    subtotal = sum_up()\n",
    "tests/test_cart.py": "def total(): ...\n\ndef test_cart():\n    assert Cart().total()\n",
    "long.txt": "".join(f"Line {n} of a long file.\n" for n in range(1, 5001)),
    "many.py": "".join(f"class C{n}:\n    def run(self): ...\n" for n in range(30)),
    "run.sh": 'HOST=a\n\n\n\nping "$HOST"\n',
    "again.py": "def again(): return again()\n",
    ".gitignore": "ignored.py\n",
    "ignored.py": "def total(): ...\n",
    ".env": "A=1\n",
}


@pytest.fixture
def tools(root):
    (root.parent / "outside.py").write_text("a = 1\n")
    with open_engine(write(root, FILES)) as engine:
        yield engine.retriever()


def places(found):
    return [f"{p.path}:{p.start_line}-{p.end_line}" for p in found.passages]


def test_read_gives_the_lines_asked_for(tools):
    assert tools.read("shop/bill.py").passages[0].text == "def total():\n    return 2"
    assert places(tools.read("./shop\\cart.py", 3, 99)) == ["shop/cart.py:3-4"]


def test_a_long_read_is_cut_and_says_where_to_go_on(tools):
    found = tools.read("long.txt")
    [passage] = found.passages
    assert len(passage.text) <= MOST_CHARACTERS
    assert passage.text.endswith(f"Line {passage.end_line} of a long file.")
    assert f"lines {passage.end_line + 1}-5000" in found.notices[0]


def test_read_reaches_only_indexed_files(tools, root):
    for path, why in {
        "ignored.py": "exists, but is withheld: files that git ignores",
        ".env": "exists, but is withheld: credential files",
        "missing.py": "There is no file missing.py",
        "missing.pem": "There is no file missing.pem",
        "shop": "is a folder",
        "": "is a folder",
    }.items():
        with pytest.raises(FootnoteError, match=why):
            tools.read(path)
    outside = str(root.parent / "outside.py")
    for path in ("../outside.py", "shop/../../outside.py", outside, "C:\\a.py"):
        with pytest.raises(FootnoteError, match="inside the workspace"):
            tools.read(path)
    assert places(tools.read(str(root / "again.py"))) == ["again.py:1-1"]


def test_a_bad_range_is_named(tools):
    with pytest.raises(FootnoteError, match="its lines are 1-2"):
        tools.read("shop/bill.py", 3)
    with pytest.raises(FootnoteError, match="before the first"):
        tools.read("shop/bill.py", 2, 1)


def test_definitions_come_whole_with_source_before_tests(tools):
    found = places(tools.definition("total"))
    assert sorted(found[:2]) == ["shop/bill.py:1-2", "shop/cart.py:2-4"]
    assert found[2:] == ["tests/test_cart.py:1-1"]
    assert places(tools.definition("nowhere")) == []


def test_a_qualifier_or_a_file_chooses_among_namesakes(tools):
    assert places(tools.definition("Cart.total")) == ["shop/cart.py:2-4"]
    assert places(tools.definition("Cart::total()")) == ["shop/cart.py:2-4"]
    assert places(tools.definition("shop.bill.total")) == ["shop/bill.py:1-2"]
    assert places(tools.definition("sum_up", "shop/pay.py")) == ["shop/bill.py:1-2"]


def test_many_definitions_are_cut_with_a_notice(tools):
    found = tools.definition("run")
    assert len(found.passages) == 8
    assert "more definitions" in found.notices[0]


def test_references_are_whole_words_and_not_definitions(tools):
    found = tools.references("Cart.total")
    assert places(found) == ["shop/pay.py:1-3", "tests/test_cart.py:2-4"]
    assert found.passages[1].symbol == "test_cart"
    assert places(tools.references("total", ["tests"])) == ["tests/test_cart.py:2-4"]


def test_references_include_expansions_and_uses_on_the_defining_line(tools):
    assert places(tools.references("HOST")) == ["run.sh:3-5"]
    assert places(tools.references("again")) == ["again.py:1-1"]


def test_many_references_are_cut_with_a_notice(tools):
    found = tools.references("Line")
    assert found.passages[-1].end_line == MOST_MATCHES + 2
    assert found.notices == ("There are more matches in long.txt.",)


def test_a_file_changed_since_the_snapshot_is_never_shown(tools, root):
    write(root, {"shop/bill.py": "\n\n\ndef total(): ...\n"})
    assert "shop/bill.py" not in {p.path for p in tools.definition("total").passages}
