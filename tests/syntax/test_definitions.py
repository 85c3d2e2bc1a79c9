"""What each language defines. `symbol:kind start/line-end` describes one definition."""

from textwrap import dedent

import pytest
from msgspec.structs import replace

from footnote.languages import LANGUAGES, dialect, language_of
from footnote.syntax.parse import outline

SAMPLES = {
    "a.py": (
        '''
        LIMIT = 3

        # Keeps jobs.
        @register(
            "queue",
        )
        class Queue(Base):
            size: int = 0

            async def take(self):
                """Waits."""
                local = 1
                def retry():
                    return local
                return retry

            def put(
                self, job
            ):
                text = """
        def not_a_function():
        """
                # A last comment.
                return text
        ''',
        "LIMIT:variable 1/1-1, Queue:type 3/7-24, Queue.size:variable 8/8-8,"
        " Queue.take:function 10/10-15, Queue.take.retry:function 13/13-14,"
        " Queue.put:function 17/17-24",
    ),
    "a.js": (
        """
        const fs = require("fs");

        /**
         * Renders.
         */

        View.prototype.render = function render(a) {
          const local = a;
          return local;
        };
        export const twice = (a) => a * 2;
        exports.limit = 3;
        class Pool {
          take = () => 1;
        }
        const tools = { open() {}, shut: () => 0 };
        describe("a pool", () => {
          it("is empty", () => {});
        });
        """,
        "View.render:function 3/7-10, twice:function 11/11-11, limit:variable 12/12-12,"
        " Pool:type 13/13-15, Pool.take:function 14/14-14, tools:variable 16/16-16,"
        " tools.open:function 16/16-16, tools.shut:function 16/16-16, a pool:module 17/17-19,"
        " a pool.is empty:function 18/18-18",
    ),
    "a.ts": (
        """
        export interface Shape { area(): number }
        type Id = string;
        export function parse(a: string): Id;
        export function parse(a: unknown): Id {
          return String(a);
        }
        namespace util {
          export const none = 0;
        }
        abstract class Base {
          @logged
          run(): void {}
        }
        """,
        "Shape:type 1/1-1, Shape.area:variable 1/1-1, Id:type 2/2-2, parse:function 3/3-6,"
        " util:module 7/7-9, util.none:variable 8/8-8, Base:type 10/10-13,"
        " Base.run:function 11/12-12",
    ),
    "a.tsx": ("const Row = () => <li>one</li>;", "Row:function 1/1-1"),
    "a.go": (
        """
        package a

        const (
        \t// Most jobs.
        \tLimit = 3
        )

        type Stack[T any] struct{ items []T }

        // Push adds one.
        func (s *Stack[T]) Push(item T) {
        \tvar text = `
        }
        func fake() {`
        }
        """,
        "Limit:variable 4/5-5, Stack:type 8/8-8, Stack.Push:function 10/11-15",
    ),
    "a.rs": (
        """
        cfg_net! {
            /// A socket.
            #[derive(Debug)]
            pub struct Socket<T>(T);
        }
        impl<T> Drop for Socket<T> {
            fn drop(&mut self) {
                close();
            }
        }
        macro_rules! ready { () => {} }
        """,
        "Socket:type 2/4-4, Socket:type 6/6-10, Socket.drop:function 7/7-9, ready:macro 11/11-11",
    ),
    "A.java": (
        """
        record Point(int x) {
          /** Twice. */
          @Override
          int twice() {
            return 2 * x;
          }
          static final int ZERO = 0;
        }
        """,
        "Point:type 1/1-8, Point.twice:function 2/4-6, Point.ZERO:variable 7/7-7",
    ),
    "a.c": (
        r"""
        #define SWAP(a, b) do { /* in place */ \
          a ^= b; } while (0)
        typedef void (*close_cb)(int fd);
        typedef struct loop_s {
          COMMON_FIELDS
          int fd;
        } loop_t;
        EXPORT int prototype(int a);
        extern int elsewhere;
        static int (*hook)(void), counts[3] __read_mostly;
        EXPORT char *__must_check
        name_of(loop_t *loop) {
        #if A
          if (a) {
        #else
          if (b) {
        #endif
          }
        }
        UNUSED(static int wrapped(int a)) { return a; }
        TEST_IMPL(closes) { return 0; }
        static void printflike(1, 2)
        say(const char *format, ...) {}
        """,
        "SWAP:macro 1/1-2, close_cb:type 3/3-3, loop_t:type 4/7-7, loop_t.loop_s:type 4/4-7,"
        " hook:variable 10/10-10, counts:variable 10/10-10, name_of:function 11/12-19,"
        " wrapped:function 20/20-20, closes:function 21/21-21, say:function 22/23-23",
    ),
    "a.h": (
        """
        LIB_BEGIN_NAMESPACE
        template <typename T>
        class LIB_API box {
         public:
          LIB_CONSTEXPR auto get() const -> T { return value; }
          void later();
        };
        """,
        "box:type 2/3-7, box.get:function 5/5-5",
    ),
    "a.cc": (
        "namespace io {\nvoid file<int>::close() {}\n}\nTEST(file, closes) {}",
        "io:module 1/1-3, io.file.close:function 2/2-2, closes:function 4/4-4",
    ),
    "A.cs": (
        "namespace Shop {\n  class Cart(int n) {\n    int Size => n;\n    void Add() {}\n  }\n}",
        "Shop:module 1/1-6, Shop.Cart:type 2/2-5, Shop.Cart.Size:variable 3/3-3,"
        " Shop.Cart.Add:function 4/4-4",
    ),
    "a.rb": (
        "module Shop\n  class Cart\n    MOST = 3\n    def self.empty?\n    end\n  end\nend",
        "Shop:module 1/1-7, Shop.Cart:type 2/2-6, Shop.Cart.MOST:variable 3/3-3,"
        " Shop.Cart.empty?:function 4/4-5",
    ),
    "a.php": (
        "<?php\nclass Cart\n{\n    public function add()\n    {\n        return 1;\n    }\n}",
        "Cart:type 2/2-8, Cart.add:function 4/4-7",
    ),
    "a.kt": (
        "class Cart(val n: Int) {\n    val size = n\n    fun add() {\n        val a = 1\n    }\n}",
        "Cart:type 1/1-6, Cart.size:variable 2/2-2, Cart.add:function 3/3-5",
    ),
    "a.swift": (
        "struct Cart {\n    init() {}\n}\nextension Cart {\n    func add() -> Item {}\n}",
        "Cart:type 1/1-3, Cart.init:function 2/2-2, Cart:type 4/4-6, Cart.add:function 5/5-5",
    ),
    "a.scala": (
        "object Cart {\n  def add(a: Int) =\n    a + 1\n\n  /** Most. */\n  val most = 3\n}",
        "Cart:type 1/1-7, Cart.add:function 2/2-3, Cart.most:variable 5/6-6",
    ),
    "a.lua": (
        'local git = require("git")\nlocal M = {}\n--- Adds.\nfunction M.add() end\n'
        "function M:size() end\nM.drop = function() end",
        "M:variable 2/2-2, M.add:function 3/4-4, M.size:function 5/5-5, M.drop:function 6/6-6",
    ),
    "bin/deploy": (
        '#!/usr/bin/env bash\nHOST=a\npush() {\n  local a=1\n}\n@test "it pushes" {\n  push\n}',
        "HOST:variable 2/2-2, push:function 3/3-5, test_it_pushes:function 6/6-8",
    ),
    "a.ex": (
        """
        defmodule Shop.Cart do
          @doc "Adds."
          @spec add(list) :: list
          def add([]), do: []
          def add(items) when is_list(items) do
            items
          end
        end
        """,
        "Shop.Cart:module 1/1-8, Shop.Cart.add:function 2/4-7",
    ),
    "A.hs": (
        "data Tree = Leaf\n\n-- | Counts.\nsize :: Tree -> Int\nsize Leaf = 0\nsize _ = 1\n\n"
        'instance Show Tree where\n  show _ = ""',
        "Tree:type 1/1-1, size:function 3/4-6, Tree.Show:type 8/8-9",
    ),
    "a.zig": (
        'const std = @import("std");\npub const Cart = struct {\n    fn add() void {}\n};\n'
        'test "it adds" {}',
        "Cart:type 2/2-4, Cart.add:function 3/3-3, it adds:function 5/5-5",
    ),
    "a.md": (
        "---\n# yaml\n---\n# Guide\n```sh\n# comment\n```\n## Use ##\ntext\n\nOther\n=====\ntext",
        "Guide:heading 4/4-10, Guide.Use:heading 8/8-10, Other:heading 11/11-13",
    ),
    "a.rst": (
        "=====\nGuide\n=====\n\nUse\n---\ntext\n\n----\n\nMore\n----\n",
        "Guide:heading 1/2-12, Guide.Use:heading 5/5-10, Guide.More:heading 11/11-12",
    ),
}


def described(path, language=None):
    language = language or language_of(path)
    found = outline(dedent(SAMPLES[path][0]).lstrip("\n"), language).definitions
    return [f"{d.symbol}:{d.kind} {d.start}/{d.line}-{d.end}" for d in found]


@pytest.mark.parametrize("path", SAMPLES)
def test_definitions(path):
    assert described(path) == SAMPLES[path][1].split(", ")


@pytest.mark.parametrize("path", [p for p in SAMPLES if language_of(p).grammar and p != "a.c"])
def test_emptying_bodies_changes_nothing(path):
    """But for C, whose sample has a body that the grammar cannot parse."""
    language = dialect(SAMPLES[path][0].replace("        ", ""), language_of(path))
    whole = replace(language, name="text", grammar=replace(language.grammar, skip_bodies=bytes))
    assert described(path, whole) == described(path)


def test_cases_flush_with_their_switch_do_not_swallow_the_next_function():
    text = (
        "int first(int c)\n{\n#ifdef A\n\tenum { B };\n#endif\n\tswitch (c) {\n\tcase 1:\n"
        "#ifdef C\n\t\treturn 1;\n#endif\n\t}\n\treturn 0;\n}\n\n"
        "int second(void)\n{\n\treturn 2;\n}\n"
    )
    found = [(d.symbol, d.end) for d in outline(text, LANGUAGES["c"]).definitions]
    assert found == [("first", 13), ("second", 18)]


def test_every_language_has_a_sample():
    parsed = {name for name, row in LANGUAGES.items() if row.grammar and not row.as_code}
    assert {language_of(path).name for path in SAMPLES} | {"bash", "objc"} >= parsed


def test_comments_and_docstrings_are_located():
    text = (
        '# Above.\n@wrapped\ndef a():\n    pass\n\ndef b():\n    """One.\n    Two."""\n    go()\n'
    )
    a, b = outline(text, LANGUAGES["python"]).definitions
    assert (a.doc_start, a.doc_end, b.doc_start, b.doc_end) == (1, 1, 7, 8)


def test_a_comment_after_code_belongs_to_that_code():
    _, second = outline("int a; /* Of a. */\nint b;\n", LANGUAGES["c"]).definitions
    assert second.start == 2


def test_a_syntax_error_spares_the_other_definitions():
    text = "def good():\n    pass\n\ndef bad(:\n    pass\n\ndef fine():\n    pass\n"
    assert {"good", "fine"} <= {d.name for d in outline(text, LANGUAGES["python"]).definitions}
