"""The line that ends in `HERE` marks the definition at the cursor."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnote.base.uris import to_uri
from footnote.engine import Place
from footnote.evidence.document import Document, Selection
from support.engine import context, open_engine
from support.files import write
from support.related import check, named, passages_at, related, snapshot_of


def test_python_imports_choose_among_namesakes(root):
    files = {
        "src/shop/__init__.py": "from .cart import total as total\n",
        "src/shop/cart.py": "def total(): ...\n\ndef tax(): ...\n\ndef label(): ...\n",
        "src/shop/json.py": "def dumps(): ...\n",
        "src/shop/star.py": "def starred(): ...\n",
        "other/cart.py": "def total(): ...\n\ndef tax(): ...\n",
        "src/shop/api/view.py": """
            import json
            import shop.cart as basket
            from shop import (
                total,  # Passed on.
            )
            from ..star import *

            def label(): ...

            def show(label):  # HERE
                return json.dumps(total() + basket.tax() + starred(), label=label)
            """,
    }
    check(root, files, "src/shop/cart.py:total src/shop/cart.py:tax src/shop/star.py:starred")


def test_python_receivers_follow_annotations_fields_results_and_bases(root):
    files = {
        "decoy.py": "class Decoy:\n    def send(self): ...\n    def close(self): ...\n",
        "pool.py": """
            class Socket:
                def send(self): ...

            class Pool:
                def take(self) -> "list[Socket]": ...

            class Base:
                def close(self): ...

                @property
                def spare(self):
                    return Pool()
            """,
        "client.py": """
            from pool import Base, Pool

            class Client(Base):
                def __init__(self, pool: Pool | None):
                    self.pool = pool

                def run(self):  # HERE
                    for socket in self.pool.take():
                        socket.send()
                    self.spare.take()
                    super().close()
            """,
    }
    used = "pool.py:Pool.take pool.py:Socket.send pool.py:Base.close pool.py:Base.spare"
    check(root, files, used)


def test_an_unknown_receiver_is_matched_by_name_and_says_so(root):
    files = {
        "queue.py": "class Queue:\n    def drain(self): ...\n    def append(self): ...\n",
        "run.py": "def run(queue):  # HERE\n    items = []\n    items.append(queue.drain())\n",
    }
    passages = passages_at(root, files)
    assert named(passages, "may be used") == {"queue.py:Queue.drain"}
    assert named(passages, "used by") == set()


def test_typescript_follows_reexports_aliases_and_fields(root):
    files = {
        "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}',
        "src/decoy.ts": "export function parse() {}\nexport class Cache { find() {} }\n",
        "src/core/index.ts": 'export * from "./cache.js";\nexport * as util from "./util";\n',
        "src/core/cache.ts": "export class Cache {\n  find() {}\n}\n",
        "src/core/util.ts": "function read() {}\nexport { read as parse };\n",
        "src/log.ts": "export default function write() {}\n",
        "src/client.ts": """
            import log from "@/log";
            import { type Cache, util } from "./core";

            export class Client {
              constructor(private readonly cache: Cache) {}

              run() { // HERE
                const { cache } = this;
                log(cache.find(util.parse()));
              }
            }
            """,
    }
    check(root, files, "src/log.ts:write src/core/cache.ts:Cache.find src/core/util.ts:read")


def test_an_object_has_the_members_that_are_spread_into_it(root):
    files = {
        "decoy.ts": "export function parse() {}\n",
        "text.ts": "export function parse() {}\n",
        "run.ts": 'import * as text from "./text";\n'
        "function run() { // HERE\n  const both = { ...text, a: 1 };\n  both.parse();\n}\n",
    }
    check(root, files, "text.ts:parse")


def test_commonjs_and_prototypes(root):
    files = {
        "decoy.js": "exports.escape = function () {};\n",
        "text.js": "exports.escape = function () {};\nexports.trim = function () {};\n",
        "view.js": """
            module.exports = View;
            function View() {}
            View.prototype.render = function () {};
            """,
        "app.js": """
            var View = require("./view");
            var text = require("./text");
            const { trim } = require("./text");

            exports.show = function () { // HERE
              var view = new View();
              return trim(text.escape(view.render()));
            };
            """,
    }
    check(root, files, "view.js:View view.js:View.render text.js:escape text.js:trim")


def test_go_packages_receivers_and_embedding(root):
    files = {
        "go.mod": "module example.com/shop\n",
        "decoy/a.go": "package decoy\n\nfunc New() {}\n\nfunc (d Decoy) Close() {}\n",
        "store/a.go": "package store\n\ntype DB struct{ conn }\n\nfunc New() (*DB, error) {}\n",
        "store/b.go": "package store\n\ntype conn struct{}\n\nfunc (c *conn) Close() {}\n",
        "help.go": "package shop\n\nfunc report() {}\n\nfunc Println() {}\n",
        "main.go": """
            package shop

            import (
            \t"fmt"
            \t"example.com/shop/store"
            )

            func run() { // HERE
            \tdb, err := store.New()
            \tdefer db.Close()
            \tfmt.Println(report(err))
            }
            """,
    }
    check(root, files, "store/a.go:New store/b.go:conn.Close help.go:report")


def test_c_finds_definitions_rather_than_prototypes_or_other_files_statics(root):
    files = {
        "include/loop.h": "typedef struct loop_s loop_t;\nint stop(loop_t *);\n#define MOST 3\n\n"
        "struct loop_s { int fd; };\n",
        "src/stop.c": "int stop(loop_t *loop) { return 0; }\n",
        "src/decoy.c": "static int stop(void) { return 1; }\nint count;\n",
        "src/run.c": """
            #include "loop.h"

            int run(loop_t *loop) { /* HERE */
              int count = MOST;
              return stop(loop) + count;
            }
            """,
    }
    used = "src/stop.c:stop include/loop.h:loop_t include/loop.h:loop_s include/loop.h:MOST"
    check(root, files, used)


@pytest.mark.parametrize(
    ("ending", "helper", "caller"),
    [
        ("rs", "fn tidy() {}", "fn run() { // HERE\n    tidy();\n}"),
        ("java", "class A { void tidy() {} }", "class B {\n void run() { // HERE\n a.tidy(); }\n}"),
        ("cs", "class A { void Tidy() {} }", "class B {\n void Run() { // HERE\n a.Tidy(); }\n}"),
        ("cc", "void A::tidy() {}", "void run() { // HERE\n  a->tidy();\n}"),
        ("rb", "def tidy; end", "def run # HERE\n  tidy\nend"),
        ("php", "<?php function tidy() {}", "<?php\nfunction run() { // HERE\n  tidy();\n}"),
        ("kt", "fun tidy() {}", "fun run() { // HERE\n    tidy()\n}"),
        ("swift", "func tidy() {}", "func run() { // HERE\n    a.tidy()\n}"),
        ("scala", "def tidy() = 1", "def run() = { // HERE\n  tidy()\n}"),
        ("lua", "function M:tidy() end", "function run() -- HERE\n  a:tidy()\nend"),
        ("sh", "tidy() { :; }", "run() { # HERE\n  tidy now\n}"),
        ("ex", "defmodule A do\n def tidy, do: 1\nend", "def run do # HERE\n  A.tidy()\nend"),
        ("hs", "tidy = 1", "run = -- HERE\n  tidy 1"),
        ("zig", "fn tidy() void {}", "fn run() void { // HERE\n    a.tidy();\n}"),
    ],
)
def test_other_languages_go_by_name_and_nearness(root, ending, helper, caller):
    files = {f"far/a.{ending}": helper, f"near/b.{ending}": helper, f"near/c.{ending}": caller}
    files["near/other_language.py"] = "def tidy(): ...\n"
    found = [p for p in passages_at(root, files)[1:] if p.symbol.lower().endswith("tidy")]
    assert found[0].path == f"near/b.{ending}"
    assert all(passage.path.endswith(ending) for passage in found)


# A file in which `NS` stands for its folder, and one that imports from `far` under another name.
IMPORTING = {
    "src/NS/cart.rs": (
        "pub fn tidy() {}",
        "use crate::far::cart::tidy as t;\nfn run() { // HERE\n t();\n}",
    ),
    "NS/Cart.java": (
        "package NS;\nclass Cart {\n static void tidy() {}\n}",
        "import static far.Cart.tidy;\nclass B {\n void run() { // HERE\n tidy(); }\n}",
    ),
    "NS/Cart.cs": (
        "namespace NS;\nclass Cart {\n static void Tidy() {}\n}",
        "using C = far.Cart;\nclass B {\n void Run() { // HERE\n C.Tidy(); }\n}",
    ),
    "NS/cart.rb": ("def tidy; end", "require_relative '../far/cart'\ndef run # HERE\n  tidy\nend"),
    "NS/Cart.php": (
        "<?php namespace NS;\nclass Cart {\n function tidy() {}\n}",
        "<?php use far\\Cart as C;\nfunction run(C $c) { // HERE\n  $c->tidy();\n}",
    ),
    "NS/Cart.kt": (
        "package NS\nfun tidy() {}",
        "import far.tidy as t\nfun run() { // HERE\n    t()\n}",
    ),
    "Sources/NS/Cart.swift": ("func tidy() {}", "import far\nfunc run() { // HERE\n    tidy()\n}"),
    "NS/Cart.scala": (
        "package NS\nobject Cart {\n  def tidy() = 1\n}",
        "import far.Cart.{tidy => t}\ndef run() = { // HERE\n  t()\n}",
    ),
    "lua/NS/cart.lua": (
        "function M.tidy() end",
        'local c = require("far.cart")\nfunction run() -- HERE\n  c.tidy()\nend',
    ),
    "NS/cart.sh": ("tidy() { :; }", '. "$TOP/far/cart.sh"\nrun() { # HERE\n  tidy now\n}'),
    "NS/cart.ex": (
        "defmodule X_NS.Cart do\n def tidy, do: 1\nend",
        "alias X_far.Cart, as: C\ndef run do # HERE\n  C.tidy()\nend",
    ),
    "X_NS/Cart.hs": ("tidy = 1", "import qualified X_far.Cart as C\nrun = -- HERE\n  C.tidy 1"),
    "NS/cart.zig": (
        "pub fn tidy() void {}",
        'const t = @import("../far/cart.zig").tidy;\nfn run() void { // HERE\n    t();\n}',
    ),
}


@pytest.mark.parametrize("path", IMPORTING)
def test_other_languages_prefer_what_is_imported_and_see_through_aliases(root, path):
    helper, caller = IMPORTING[path]
    files = {path.replace("NS", ns): helper.replace("NS", ns) for ns in ("far", "close")}
    beside = path.replace("NS", "close").replace("art.", "aller.").replace("Sources/", "")
    passages = passages_at(root, {**files, beside: caller, "src/lib.rs": "", "src/far.rs": ""})
    found = [p.path for p in passages if p.path != beside]
    assert found[0] == path.replace("NS", "far")
    assert len(set(found)) == 1 or path.endswith(".swift")


@pytest.mark.parametrize(
    ("ending", "helper", "caller"),
    [
        ("rs", "struct Map;", "use std::collections::Map;\nfn run(a: Map) {} // HERE"),
        (
            "java",
            "class Map {}",
            "import java.util.Map;\nclass B {\n void run(Map a) {} // HERE\n}",
        ),
        ("hs", "sort = 1", "import Data.List (sort)\nrun = sort -- HERE"),
        ("hs", "size = 1", "import A\nrun size = size -- HERE"),
        ("rb", "def size; end", "def run(size) # HERE\n  size\nend"),
        ("kt", "val size = 1", "fun run() { // HERE\n    all.map { size -> size }\n}"),
        ("js", "exports.a = 1;", 'const b = require("./A");\nfunction run(b) { b.a; } // HERE'),
    ],
)
def test_a_library_import_or_a_variable_hides_a_namesake(root, ending, helper, caller):
    passages = passages_at(root, {f"A.{ending}": helper, f"B.{ending}": caller})
    assert named(passages, "used by") == set()
    assert ending == "js" or named(passages, "may be used") == set()


def test_an_import_in_a_function_holds_for_that_function(root):
    files = {
        "a.py": "def load(): ...\n",
        "b.py": "def load(): ...\n",
        "c.py": "from a import load\ndef run():  # HERE\n    from b import load\n    load()\n",
    }
    check(root, files, "b.py:load")


def test_rust_follows_other_crates_and_their_reexports(root):
    files = {
        "core/Cargo.toml": '[package]\nname = "shop-core"\n',
        "core/src/lib.rs": "pub mod cart;",
        "core/src/cart/mod.rs": "mod inner;\npub use self::inner::Cart;",
        "core/src/cart/inner.rs": "pub struct Cart;\nimpl Cart {\n    fn total(&self) {}\n}",
        "app/src/decoy.rs": "pub struct Cart;\nimpl Cart {\n    fn total(&self) {}\n}",
        "app/src/main.rs": """
            use shop_core::cart;
            fn run(cart: &cart::Cart) { // HERE
                println!("{}", cart.total());
            }
            """,
    }
    check(root, files, "core/src/cart/inner.rs:Cart core/src/cart/inner.rs:Cart.total")


def test_a_modules_own_definition_wins_over_what_another_only_imports(root):
    files = {
        "A.hs": "import Data.List (sort)\n",
        "B.hs": "sort = 1\n",
        "C.hs": "import A\nimport B\nrun = sort -- HERE\n",
    }
    check(root, files, "B.hs:sort")


def test_an_enums_variant_and_the_prelude_bring_no_namesake(root):
    files = {
        "a.rs": "struct Idle;\ntype Result = u8;\n",
        "b.rs": "enum State { Idle }\nfn run() -> Result { State::Idle } // HERE\n",
    }
    check(root, files, "b.rs:State")


def test_assigning_a_global_uses_it(root):
    check(
        root, {"a.c": "int count;\n\nvoid run(void) { /* HERE */\n  count = 1;\n}\n"}, "a.c:count"
    )


def test_a_script_with_no_extension_calls(root):
    files = {
        "lib.sh": "tidy() { # HERE\n  :\n}\n",
        "bin/deploy": "#!/bin/sh\n. ../lib.sh\nrun() {\n  tidy\n}\n",
    }
    assert named(passages_at(root, files), "calls") == {"bin/deploy:run"}


def test_callers_and_a_test_but_not_those_of_a_namesake(root):
    files = {
        "cart.py": "class Cart:\n    'Holds items.'\n\n    def total(self):  # HERE\n        ...\n",
        "bill.py": "class Bill:\n    def total(self): ...\n\ndef pay():\n    Bill().total()\n",
        "shop.py": "from cart import Cart\n\ndef buy(cart: Cart):\n    return cart.total()\n",
        "notes.py": "def later():\n    # Call total() here.\n    pass\n",
        "tests/test_cart.py": "import cart\n\ndef test_sum():\n    assert cart.Cart().total()\n",
    }
    assert [(p.path, p.symbol, p.reason) for p in passages_at(root, files)] == [
        ("cart.py", "Cart.total", "the definition at the cursor"),
        ("cart.py", "Cart", "encloses the selection"),
        ("shop.py", "buy", "calls Cart.total"),
        ("tests/test_cart.py", "test_sum", "tests Cart.total"),
    ]


def test_callers_under_an_alias_and_outside_any_definition(root):
    files = {
        "cart.py": "def total():  # HERE\n    ...\n",
        "bill.py": "from cart import total as add_up\n\ndef pay():\n    add_up()\n",
        "main.py": "from cart import total\n\nprint(total())\n",
        "idle.py": "from cart import total\n",
    }
    assert named(passages_at(root, files), "calls") == {"bill.py:pay", "main.py:None"}


def test_a_constructor_is_called_by_new_and_an_override_through_its_base(root):
    cart = "package a; class Cart implements Priced {\n Cart() {%s\n }\n int total() {%s\n }\n}"
    files = {
        "Priced.java": "package a; interface Priced {\n int total();\n}",
        "Shop.java": "package a; class Shop {\n void open() { new Cart(); }\n"
        " void pay(Priced p) { p.total(); }\n}",
    }
    constructor = passages_at(root, {**files, "Cart.java": cart % (" // HERE", "")})
    assert named(constructor, "calls") == {"Shop.java:Shop.open"}
    method = passages_at(root, {**files, "Cart.java": cart % ("", " // HERE")})
    assert named(method, "may call") == {"Shop.java:Shop.pay"}


def test_a_wrapped_function_has_its_own_variables(root):
    files = {
        "api.ts": "export const { useRows } = make();\n",
        "row.tsx": """
            import { useRows } from "./api";
            function item() {}
            export const Row = memo(({ item }) => { // HERE
              return useRows(item);
            });
            """,
    }
    check(root, files, "api.ts:useRows")


def test_go_map_keys_and_a_variable_named_after_its_package(root):
    files = {
        "go.mod": "module a.io/m\n",
        "store/a.go": "package store\ntype DB struct{}\nfunc New() *DB {}\nfunc (d *DB) Get() {}\n",
        "a.go": "package m\nconst Key = 1\nconst Label = 2\n",
        "b.go": """
            package m
            import "a.io/m/store"
            func run() { // HERE
            \tstore := store.New()
            \tstore.Get(map[int]int{Key: 1}, Options{Label: 1})
            }
            """,
    }
    check(root, files, "store/a.go:New store/a.go:DB.Get a.go:Key")


def test_a_cpp_method_outside_its_class_uses_that_classs_members(root):
    files = {
        "cart.hpp": "class Cart {\n  void add();\n  void tidy();\n};\n",
        "tidy.cpp": "void Bill::tidy() {}\nvoid Cart::tidy() {}\n",
        "add.cpp": '#include "cart.hpp"\nvoid Cart::add() { // HERE\n  tidy();\n}\n',
    }
    check(root, files, "cart.hpp:Cart tidy.cpp:Cart.tidy")


def test_every_definition_gets_its_opening_before_any_gets_its_body(root):
    body = "    value = compute_something_long(argument)\n" * 100
    calls = "".join(f"    step_{n}()\n" for n in range(12))
    files = {
        "steps.py": "".join(f"def step_{n}():\n{body}\n" for n in range(12)),
        "run.py": f"from steps import *\n\ndef run():  # HERE\n{calls}",
    }
    passages = passages_at(root, files, budget=10_000)
    assert len(named(passages, "used by")) == 12
    lines = {
        (p.path, n): t for p in passages for n, t in enumerate(p.text.split("\n"), p.start_line)
    }
    assert sum(len(text) + 1 for text in lines.values()) <= 10_000


def test_cycles_of_imports_bases_and_values_end(root):
    files = {
        "a.py": "from b import *\nfrom b import B, lost\nclass A(B): ...\nx = y.z\ny = x.z\n",
        "b.py": "from a import *\nfrom a import A, lost\nclass B(A): ...\n",
        "c.py": "from a import *\ndef run(a):  # HERE\n    a = a.next()\n    A().go(lost, x.z)\n",
    }
    check(root, files, "a.py:A a.py:x")


def test_unsaved_and_loose_documents_are_resolved(root):
    write(root, {"cart.py": "def total(): ...\n", "run.py": "def run(): ...\n"})
    text = "from cart import total\n\ndef run():\n    total()\n"
    with open_engine(root) as engine:
        for uri, path in (("untitled:1", "new.py"), (to_uri(root / "run.py"), "run.py")):
            passages = related(snapshot_of(engine), Selection(Document(uri, path, text), 3, 4))
            assert passages[0].text == "def run():\n    total()"
            assert named(passages, "used by") == {"cart.py:total"}


def test_a_document_needs_no_workspace():
    document = Document("untitled:1", "a.py", "def one(): ...\n\ndef two():\n    one()\n")
    with open_engine() as engine:
        passages = related(snapshot_of(engine), Selection(document, 3, 4))
    assert named(passages, "used by") == {"a.py:one"}


def test_the_context_repeats_no_line_and_gives_each_passage_a_reason(root):
    write(root, {"a.py": "def one():\n    return 1\n\ndef two():\n    return one()\n"})
    with open_engine(root) as engine:
        passages = context(engine, "What does two do?", Place(to_uri(root / "a.py"), 5, 5))
    lines = [n for p in passages for n in range(p.start_line, p.end_line + 1)]
    assert len(lines) == len(set(lines))
    assert {1, 2, 4, 5} <= set(lines)
    assert all(passage.reason for passage in passages)


PIECES = ["def", "func", "function", "class", "import", "from", "self", "this", "::", "=>"]
PIECES += list("aA(){}[].:=,;\"'* \n")


def test_any_text_gives_its_selection_first(root):
    endings = ["py", "js", "ts", "go", "c", "cc", "rs", "rb", "php", "lua", "hs", "ex", "md"]
    write(root, {f"a.{ending}": "class A { a() {} }\n" for ending in endings})

    @settings(max_examples=300)
    @given(st.sampled_from(endings), st.lists(st.sampled_from(PIECES), max_size=40))
    def holds(ending, parts):
        document = Document("untitled:1", f"b.{ending}", "a " + "".join(parts))
        passages = related(snapshot, Selection(document, 1, len(document.lines)))
        assert passages[0].text == "\n".join(document.lines)

    with open_engine(root) as engine:
        snapshot = snapshot_of(engine)
        holds()
