import pytest

from support.related import named, passages_at


@pytest.mark.parametrize(
    "before",
    [
        '"""Uses total() for the sum."""',
        'log("total(")',
        "other = total_of.total",
        "def inner():\n        pass",
        "total()",
    ],
)
def test_a_caller_is_listed_once_whatever_else_in_it_has_the_name(root, before):
    gap = "    step = 1\n" * 30
    files = {
        "cart.py": "def total():  # HERE\n    ...\n",
        "bill.py": f"from cart import total\n\ndef pay():\n    {before}\n{gap}    total()\n",
    }
    calls = [p for p in passages_at(root, files) if p.reason == "calls total"]
    assert {passage.symbol for passage in calls} == {"pay"}
    assert sum("    total()" in passage.text for passage in calls) == 1


@pytest.mark.parametrize(("count", "budget"), [(60, 32_000), (20, 4_000)])
def test_uses_never_crowd_out_the_callers_and_the_test(root, count, budget):
    body = "    value = compute_something_long(argument)\n" * 10
    files = {f"steps/s{n}.py": f"def go():\n{body}" for n in range(count)}
    calls = "".join(f"    steps.s{n}.go()\n" for n in range(count))
    files["run.py"] = f"import steps\n\ndef run():  # HERE\n{calls}"
    for path in ("a.py", "b.py", "test_run.py"):
        files[path] = f"from run import run\n\ndef main():\n{body * 3}    run()\n{body}"
    passages = passages_at(root, files, budget=budget)
    assert 0 < len(named(passages, "used by")) < count
    assert named(passages, "calls") == {"a.py:main", "b.py:main"}
    assert named(passages, "tests") == {"test_run.py:main"}


@pytest.mark.parametrize("kind", ["dict[str, Page]", "t.List[Page]", "OrderedDict[str, Page]"])
def test_a_collections_method_is_not_surely_that_of_its_elements(root, kind):
    files = {
        "page.py": "class Page:" + "\n" * 20 + "    def get(self): ...\n\n    def pop(self): ...\n",
        "site.py": f"""
            import typing as t
            from library import OrderedDict
            from page import Page

            def show(pages: {kind}):  # HERE
                pages.pop()
                for page in pages:
                    page.get()
            """,
    }
    used = named(passages_at(root, files), "used by")
    assert "page.py:Page.pop" not in used
    assert "page.py:Page.get" in used or "Ordered" in kind


def test_a_part_of_a_tuple_may_be_a_collection(root):
    files = {
        "base.py": "class Base:\n    def get(self): ...\n\n    def show(self): ...\n",
        "page.py": """
            from base import Base

            class Page(Base):
                def __init__(self):
                    self.inner: list[tuple[Page, dict[str, int]]] = []

                def register(self):  # HERE
                    for page, options in self.inner:
                        page.show(options.get("a"))
            """,
    }
    assert named(passages_at(root, files), "used by") == {"base.py:Base.show"}


@pytest.mark.parametrize(
    "home",
    [
        "export default function write() {} // HERE",
        "export default function () {} // HERE",
        "export default () => {}; // HERE",
        "const write = () => {}; // HERE\nexport default write;",
        "function write() {} // HERE\nexport { write as default };",
        "function write() {} // HERE\nexport default React.memo(write);",
        "function write() {} // HERE\nmodule.exports = write;",
        "module.exports = function () {}; // HERE",
    ],
)
def test_callers_that_name_a_default_export_as_they_like(root, home):
    files = {
        "jsconfig.json": '{"compilerOptions": {"paths": {"output": ["./journal/index.js"]}}}',
        "journal/index.js": home,
        "other/journal.js": "export default function write() {}",
        "all.js": 'export { default as note } from "./journal";',
        "a.js": 'import log from "./journal";\nfunction a() { log(); }',
        "b.js": 'import { note } from "./all";\nfunction b() { note(); }',
        "c.js": 'const say = require("output");\nfunction c() { say(); }',
        "other/d.js": 'import write from "./journal";\nfunction d() { write(); }',
    }
    calls = named(passages_at(root, files), ("calls", "uses"))
    assert calls == {"a.js:a", "b.js:b", "c.js:c"}


@pytest.mark.parametrize(
    "files",
    [
        {
            "shop/cart.py": "def total(): ...  # HERE",
            "shop/__init__.py": "from .cart import total as add_up",
            "pay.py": "import shop\ndef pay():\n    shop.add_up()",
        },
        {
            "cart.ts": "function total() {} // HERE\nexport { total as addUp };",
            "all.ts": 'export { addUp as sum } from "./cart";',
            "pay.ts": 'import { sum as count } from "./all";\nfunction pay() { count(); }',
        },
    ],
)
def test_callers_of_a_name_that_is_passed_on_under_another(root, files):
    assert {name.partition(":")[2] for name in named(passages_at(root, files), "calls")} == {"pay"}


@pytest.mark.parametrize(
    "code",
    [
        'describe("tidy", () => {\n  it("works", () => {\n    tidy();\n  });\n});',
        'describe("all", () => {\n  it("tidy", () => {\n    tidy();\n  });\n});',
        "const api = {\n  tidy() {\n    tidy();\n  },\n};",
        "function make(api) {\n  api.tidy = () => 1;\n  tidy();\n}",
    ],
)
def test_a_title_or_a_member_does_not_hide_an_import(root, code):
    files = {
        "a.ts": "export function tidy() {} // HERE",
        "b.ts": f'import {{ tidy }} from "./a";\n{code}',
    }
    assert named(passages_at(root, files), ("calls", "tests"))


def test_a_method_with_a_common_name_finds_its_caller_among_many_namesakes(root):
    namesake = "import atexit\ndef start():\n    atexit.register()\n"
    files = {f"a{number}.py": namesake for number in range(30)}
    files["page.py"] = "class Page:\n    def register(self): ...  # HERE\n"
    files["web/app.py"] = "from page import Page\ndef add(page: Page):\n    page.register()\n"
    assert named(passages_at(root, files), ("calls", "may call")) == {"web/app.py:add"}
