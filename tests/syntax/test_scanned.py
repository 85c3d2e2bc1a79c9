"""Languages without a grammar, components and keys. `symbol:kind start-end` is one definition."""

import json
from textwrap import dedent

import pytest

from footnote.languages import language_of
from footnote.syntax.parse import outline

SAMPLES = {
    "a.dart": (
        """
        import 'package:a/b.dart' as b;
        const limit = 3;
        typedef Done = void Function(int a);
        /// Keeps things.
        @immutable
        abstract class Cart<T extends Map<String, int>> with Sized {
          final void Function(int)? onAdd;
          const Cart({this.onAdd}) : items = const {}, size = 1;
          factory Cart.empty() => Full();
          int get total => '${a['}']} class Fake {'.length;
          (int, int) pair<U>(U a);
          @override
          bool operator ==(Object other) {
            int inner(int a) => a;
            if (a) { inner(1); }
          }
        }
        enum Size { small(1), large(2); const Size(this.a); }
        extension on String {}
        void main() { test('it adds', () {}); }
        """,
        "limit:variable 2-2, Done:type 3-3, Cart:type 4-17, Cart.onAdd:variable 7-7,"
        " Cart.Cart:function 8-8, Cart.empty:function 9-9, Cart.total:function 10-10,"
        " Cart.pair:function 11-11, Cart.operator ==:function 12-16,"
        " Cart.operator ==.inner:function 14-14, Size:type 18-18,"
        " String:type 19-19, main:function 20-20, main.it adds:function 20-20",
    ),
    "a.m": (
        """
        typedef NS_ENUM(NSInteger, Color) { Red };
        typedef void (^Done)(int a);
        @protocol Sized
        - (int)size;
        @end
        @interface Cart : NSObject
        @property (nonatomic, copy) NSString *name;
        - (id)init NS_UNAVAILABLE;
        @end
        @implementation Cart
        // Adds.
        - (void)addItem:(id)item count:(int)count {
          [self go];
        }
        @end
        """,
        "Color:type 1-1, Color.Red:variable 1-1, Done:type 2-2, Sized:type 3-5,"
        " Sized.size:variable 4-4, Cart:type 6-9, Cart.name:variable 7-7, Cart:type 10-15,"
        " Cart.addItem:function 11-14",
    ),
    "b.h": ("#import <A/A.h>\n@interface Cart : NSObject\n@end", "Cart:type 2-3"),
    "matlab.m": ("function a = f(b)\n  a = {b};\nend", ""),
    "a.sql": (
        """
        -- Who buys. create table no (a int);
        CREATE TABLE IF NOT EXISTS "shop"."users" (
          name text DEFAULT 'it''s; (',
          path text DEFAULT '\\'
        );
        create unique index by_name on table users (name);
        CREATE OR REPLACE FUNCTION total() RETURNS TABLE (a int) AS $body$
        BEGIN
          CREATE TEMP TABLE scratch (a int);
        END;
        $body$ LANGUAGE plpgsql;
        INSERT INTO users VALUES ('create table no');
        CREATE PROC [dbo].[Pay Out] AS
        BEGIN
          SELECT 1;
          SELECT 2;
        END
        GO
        CREATE DEFINER=`a`@`b` TRIGGER `stamp` BEFORE INSERT ON users FOR EACH ROW SET a = 1;
        INSERT INTO users VALUES (1);
        CREATE MATERIALIZED VIEW best AS SELECT 1
        CREATE PACKAGE BODY rentals AS
          FUNCTION late RETURN INT IS BEGIN RETURN 1; END;
        END rentals;
        """,
        "shop.users:type 1-5, by_name:variable 6-6, total:function 7-11,"
        " dbo.Pay Out:function 13-18, stamp:function 19-19, best:type 21-21, rentals:module 22-22,"
        " late:function 23-24",
    ),
    "a.tf": (
        """
        # Keeps logs.
        resource "aws_s3_bucket" "logs" {
          name   = "${join("}", var.parts)}-{"
          policy = <<-JSON
            resource "no" "no" {
          JSON
        }
        data "aws_ami" "base" {}
        variable "region" {}
        module "vpc" {}
        output "arn" {}
        locals {
          tags = {
            team = "a"
          }
        }
        """,
        "aws_s3_bucket.logs:function 1-7, data.aws_ami.base:function 8-8, var.region:type 9-9,"
        " module.vpc:function 10-10, output.arn:type 11-11, local.tags:variable 13-15",
    ),
    "a.ps1": (
        """
        $Limit = 3
        <#
        Gets. function No {}
        #>
        Function global:Get-Cart($Id)
        {
            $text = @"
        function No {
        "@
            "C:\\" + "$("}")"
        }
        class Cart : Base {
            [int] $Size
            hidden [void] Add([int] $a) { Get-Cart(1) }
        }
        """,
        "Limit:variable 1-1, Get-Cart:function 2-11, Cart:type 12-15, Cart.Add:function 14-14",
    ),
    "a.proto": (
        """
        // A cart.
        message Cart {
          message Item { string message = 1; }
          enum State { OPEN = 0; }
        }
        service Shop {
          rpc Add(Cart) returns (Cart) { option a = "}"; }
          rpc Drop(Cart) returns (Cart);
        }
        """,
        "Cart:type 1-5, Cart.Item:type 3-3, Cart.State:type 4-4, Shop:type 6-9,"
        " Shop.Add:function 7-7, Shop.Drop:function 8-8",
    ),
    "a.graphql": (
        '''
        """
        type No {
        """
        type Query {
          "One cart."
          cart(
            id: ID!
          ): Cart
        }
        scalar Date
        union Thing =
          | Cart
        query Carts($id: ID) { cart(id: $id) { size } }
        ''',
        "Query:type 1-9, Query.cart:variable 5-8, Date:type 10-10, Thing:type 11-12,"
        " Carts:function 13-13",
    ),
    "a.R": (
        """
        limit <- 3
        #' Reads.
        read.cart <- function(path,
                              mark = "}")
        {
          inner = \\(a) a
        }
        `%or%` <- function(a, b) a %>%
          b
        Cart <- R6::R6Class("Cart", public = list(add = function() 1, size = 0))
        setGeneric("total", function(x) 1)
        """,
        "limit:variable 1-1, read.cart:function 2-7, read.cart.inner:function 6-6,"
        " %or%:function 8-9, Cart:type 10-10, Cart.add:function 10-10, total:function 11-11",
    ),
    "A.vue": (
        """
        <template><p>function no() {}</p></template>
        <!-- <script>function no() {}</script> -->
        <script setup lang="ts" generic="T extends Array<string>">
        function save(a: T) {
        }
        </script>
        <style>a { color: red }</style>
        """,
        "save:function 4-5",
    ),
    "B.vue": (
        '<script lang="tsx">\nconst Row = () => <li>{a}</li>\nclass B {}\n</script>',
        "Row:function 2-2, B:type 3-3",
    ),
    "A.svelte": (
        "<script module>export const a = 1</script>\né\n<script>\nfunction b() {}\n</script>",
        "a:variable 1-1, b:function 4-4",
    ),
    "A.astro": (
        "---\ninterface Props {}\n---\n<p />\n<script>\nclass Menu {}\n</script>",
        "Props:type 2-2, Menu:type 6-6",
    ),
    "a.toml": (
        'a = """\n[no]\n"""\n# Lints.\n[tool.ruff]\nb = [\n  ["no"]\n]\n[[tool."a.b"]]\nc = 1',
        "tool.ruff:heading 4-8, tool.a.b:heading 9-10",
    ),
}


def read(path, text):
    return outline(dedent(text).lstrip("\n"), language_of(path))


def titles(path, text):
    found, lines = read(path, text), text.split("\n")
    return [
        (found.definitions[c.definition].symbol if c.definition >= 0 else "", lines[c.start - 1])
        for c in found.chunks
    ]


@pytest.mark.parametrize("path", SAMPLES)
def test_definitions(path):
    text, expected = SAMPLES[path]
    found = (f"{d.symbol}:{d.kind} {d.start}-{d.end}" for d in read(path, text).definitions)
    assert ", ".join(found) == expected


def test_yaml_is_cut_at_its_keys():
    ports = "".join(f"    - {8000 + n}:80\n" for n in range(12))
    text = (
        f"version: 3\nservices:\n  web:\n    ports:\n{ports}  # Stores.\n  db:\n    ports:\n{ports}"
        f"script: |\n{ports.replace('- ', 'no:')}{ports}name: shop\n"
    )
    assert titles("a.yml", text) == [
        ("", "version: 3"),
        ("services.web", "services:"),
        ("services.db", "  # Stores."),
        ("script", "script: |"),
        ("", "name: shop"),
    ]


def test_a_list_item_goes_by_its_name():
    text = "".join(f"- name: Start {n}\n  service: {'a' * 50}\n" for n in ("web", "db"))
    assert [title for title, _ in titles("play.yaml", f"---\n{text}")][-2:] == [
        "Start web",
        "Start db",
    ]


@pytest.mark.parametrize("indent", [2, "\t"])
def test_json_is_cut_at_its_keys(indent):
    route = {"summary": "Lists. " * 30, "tags": ["a"]}
    data = {"title": "Shop", "paths": {"/carts": {"get": route, "put": route}, "/users": route}}
    found = titles("a.json", json.dumps(data, indent=indent))
    assert [title for title, _ in found] == [
        "",
        "paths./carts.get",
        "paths./carts.put",
        "paths./users",
    ]


@pytest.mark.parametrize(
    ("path", "text", "symbols"),
    [
        ("a.kt", "class A { val x = 1 }\nclass B { fun y() {} }\n", "A A.x B B.y"),
        (
            "a.kt",
            "class A { object C { val x = 1 } }\nobject B {}",
            "A A.C A.C.x B",
        ),
        ("a.kt", "@Target(A.B)\nannotation class C\n", "C"),
        ("a.h", "struct A : B {\n  int f() { return 1; }\n};\n", "A A.f"),
        ("a.h", "struct A {\n  int f() const { return 1; }\n};\n", "A A.f"),
        ("a.h", "class A { int b; };\n", "A"),
        ("a.c", "static int a __any_word = 1, *b __other;\nstatic int __c;\n", "a b __c"),
        ("run", "#!/usr/bin/env -S uv run --script\ndef a(): ...\n", "a"),
        ("run", "#!/usr/bin/env bun\nfunction a(b: B) {}\n", "a"),
        ("run", "#!/usr/bin/env -S deno run -A\nfunction a() {}\n", "a"),
        ("run", "#!/usr/bin/env pwsh\nfunction a {}\n", "a"),
        ("a.js", "function a() {\n  const f = x => x;\n  return f;\n}\n", "a a.f"),
        ("a.tsx", "function A() {\n  const f = useCallback(x => x, []);\n}\n", "A A.f"),
        ("a.ts", "function a() {\n  b({\n    f() {},\n  });\n}\n", "a a.f"),
        ("a.go", "func a() {\n\ttype b struct{}\n}\n", "a a.b"),
        ("a.cs", "class A {\n  void B()\n  {\n    int C() => 1;\n  }\n}\n", "A A.B A.B.C"),
        ("a.m", "@interface A\n@property int b MY_AVAILABLE(ios(1));\n@end\n", "A A.b"),
        ("a.c", "static long\n__a(int b)\n{\n}\n", "__a"),
        ("a.sql", "ALTER PROC a @b int AS\nDROP TABLE c\nCREATE TABLE #d (e int)\nGO\n", "a"),
        ("a.sql", "IF 1 = 1\nBEGIN\n  CREATE TABLE a (b int)\nEND\n", "a"),
        ("a.hs", "#if A\na = 1\n#else\nb = 2\n#endif\n", "a b"),
    ],
)
def test_no_definition_is_lost(path, text, symbols):
    assert [d.symbol for d in read(path, text).definitions] == symbols.split()


@pytest.mark.parametrize(
    ("path", "text", "symbol"),
    [
        ("a.py", "a = call(1,\n\ndef after():\n    pass\n", "after"),
        ("a.py", "a = [{\n  'b)': 1,\ndef after():\n    pass\n", "after"),
        ("a.py", "def a():\n    b = (1,\n\ndef after():\n    pass\n", "after"),
        ("a.py", "def a(b,\n\ndef after():\n    pass\n", "after"),
        ("a.py", "class A:\n    b = [1,\n\n    def after(self):\n        pass\n", "A.after"),
        ("a.js", "function a() {\n  if (b) {\n}\nfunction after() {}\n", "after"),
        ("a.go", "func a() {\n\tb(c{\n}\n\nfunc after() {}\n", "after"),
        ("a.dart", "void a() {\n  b(\n}\nvoid after() {}\n", "after"),
        ("a.sql", "create table a (b int,\ncreate table after (c int);\n", "after"),
    ],
)
def test_an_unclosed_bracket_spares_what_follows(path, text, symbol):
    assert symbol in [d.symbol for d in read(path, text).definitions]
