"""Components, and languages without a grammar, as the context and the tools see them."""

import pytest

from footnote.navigate import lookup
from support.engine import open_engine
from support.files import write
from support.related import check, named, passages_at, snapshot_of

FORMAT = {"src/format.ts": "export function price(a: number) {}\n"}
COMPONENTS = {
    "vue": "<script setup>\nIMPORTS\n</script>\n<template>\n"
    '<user-card :a="price(1)" /> <!-- HERE -->\n</template>\n',
    "svelte": "<script>\nIMPORTS\n</script>\n<UserCard a={price(1)} /> <!-- HERE -->\n",
    "astro": "---\nIMPORTS\n---\n{[1].map((a) => <UserCard a={price(a)} />)} <!-- HERE -->\n",
}


def component_files(ending):
    imports = f"import UserCard from './UserCard.{ending}'\nimport {{ price }} from './format'"
    return FORMAT | {
        f"src/Page.{ending}": COMPONENTS[ending].replace("IMPORTS", imports),
        f"src/UserCard.{ending}": "<p>Hello</p>\n",
    }


def defined(root, files, name):
    with open_engine(write(root, files)) as engine:
        return lookup.definition(snapshot_of(engine), name)


@pytest.mark.parametrize("ending", COMPONENTS)
def test_markup_uses_components_and_functions(root, ending):
    check(root, component_files(ending), f"src/UserCard.{ending}:UserCard src/format.ts:price")


@pytest.mark.parametrize("ending", COMPONENTS)
@pytest.mark.parametrize(("path", "verb"), [("src/format.ts", "calls"), ("src/UserCard", "uses")])
def test_markup_is_among_the_callers(root, ending, path, verb):
    files = {p: text.replace("HERE", "") for p, text in component_files(ending).items()}
    marked = next(p for p in files if p.startswith(path))
    files[marked] = files[marked].replace("\n", " // HERE\n")
    assert named(passages_at(root, files), verb) == {f"src/Page.{ending}:None"}


def test_a_script_resolves_as_typescript_does(root):
    script = "import { price } from './format'\nfunction show() { // HERE\n  price(1)\n}"
    files = FORMAT | {"src/A.vue": f"<template><p /></template>\n<script>\n{script}\n</script>\n"}
    check(root, files, "src/format.ts:price")


def test_a_registered_component_is_a_guess(root):
    files = {"a/user-card.vue": "<p />\n", "b/Page.vue": "<user-card /> <!-- HERE -->\n"}
    assert named(passages_at(root, files), "may be used") == {"a/user-card.vue:UserCard"}


def test_dart_follows_imports_and_types(root):
    files = {
        "pubspec.yaml": "name: shop\n",
        "lib/cart.dart": "class Cart extends Base {}\n"
        "class Base {\n  void add() {}\n}\nint size = 1;\n",
        "lib/tax.dart": "int rate() => 1;\n",
        "old/tax.dart": "int rate() => 2;\nclass Other {\n  void add() {}\n}\n",
        "lib/pay.dart": """
            import 'package:shop/cart.dart';
            import 'tax.dart' as tax;
            void pay(Cart cart, int size) { // HERE
              cart.add();
              print('$size ${tax.rate()}');
            }
            """,
    }
    check(root, files, "lib/cart.dart:Cart lib/cart.dart:Base.add lib/tax.dart:rate")


def test_terraform_addresses_stay_in_their_module(root):
    others = 'variable "region" {}\nvariable "name" {}\nresource "bucket" "logs" {}\n'
    files = {
        "a/others.tf": others,
        "b/others.tf": others,
        "a/main.tf": 'output "o" { # HERE\n  name = "${var.region}-${bucket.logs.id}"\n}\n',
    }
    check(root, files, "a/others.tf:var.region a/others.tf:bucket.logs")


def test_an_objective_c_message_goes_to_its_receiver(root):
    files = {
        "Cart.m": "@implementation Cart\n- (void)add:(int)a to:(int)b {}\n- (void)to {}\n@end\n",
        "Cart.h": "@interface Cart : NSObject\n- (void)add:(int)a to:(int)b;\n@end\n",
        "List.m": "@implementation List\n- (void)add:(int)a {}\n@end\n",
        "Shop.m": "@implementation Shop\n- (void)fill:(Cart *)cart { // HERE\n"
        "  [cart add:1 to:2];\n}\n@end\n",
    }
    check(root, files, "Cart.h:Cart Cart.m:Cart.add")


@pytest.mark.parametrize(
    ("ending", "definition", "caller"),
    [
        ("ps1", "function Get-Cart { # HERE\n}\n", "function Show {\n  Get-Cart -Id 1\n}\n"),
        ("R", "get.cart <- function() { # HERE\n}\n", "Show <- function() {\n  get.cart()\n}\n"),
        ("sql", "create table my_cart ( -- HERE\n);\n", "create view Show as\nselect my_cart;\n"),
    ],
)
def test_callers_go_by_name(root, ending, definition, caller):
    passages = passages_at(root, {f"a.{ending}": definition, f"b.{ending}": caller})
    assert named(passages, "may") == {f"b.{ending}:Show"}


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        ("a.R", "read.cart <- function() 1\n", "read.cart"),
        ("a.ps1", "function Get-Cart {}\n", "Get-Cart"),
        ("a.m", "@implementation A\n- (void)add:(int)a to:(int)b {}\n@end\n", "add:to:"),
        ("a.tf", 'resource "bucket" "logs" {}\n', "bucket.logs"),
        ("a.sql", "CREATE TABLE shop.carts (a int);\n", "carts"),
        ("ui/user-card/index.vue", "<p />\n", "UserCard"),
    ],
)
def test_a_definition_outranks_a_readme(root, path, text, name):
    found = defined(root, {path: text, "README.md": f"# {name}\nAbout {name}.\n"}, name)
    assert (found.passages[0].path, found.notices) == (path, ())


def test_without_a_parser_the_lines_that_hold_the_name_are_given_as_a_guess(root):
    files = {"a.pl": "sub add_item {\n}\n", "README.md": "# add_item\n", "b.py": "add_item()\n"}
    found = defined(root, files, "add_item")
    assert [(p.path, p.reason) for p in found.passages] == [
        ("a.pl", "may define add_item: the name matches"),
        ("README.md", "defines add_item"),
    ]
    assert "a.pl" in found.notices[0]
