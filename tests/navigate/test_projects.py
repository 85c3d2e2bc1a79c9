"""Imports lead where the project's own settings say, and anything else is said to be a guess."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnote.languages.node_projects import _parsed
from footnote.navigate.lookup import definition
from support.engine import open_engine
from support.files import write
from support.related import check, named, passages_at, snapshot_of

TIDY = "export function tidy() {}\n"
RIGHT = "web/shared/text.ts"


def project(module, settings):
    """With namesakes nearer to the importer than the right file is."""
    files = dict.fromkeys((RIGHT, "web/src/text.ts", "web/src/app/text.ts"), TIDY)
    files["web/src/app/run.ts"] = (
        f'import {{ tidy }} from "{module}";\nfunction run() {{ tidy(); }} // HERE\n'
    )
    return files | {p: v if isinstance(v, str) else json.dumps(v) for p, v in settings.items()}


def paths(*targets, key="@/*", **options):
    return {"compilerOptions": {"paths": {key: targets}, **options}}


CONFIG = "web/tsconfig.json"
MAPPED = {
    "paths": ("@/text", {CONFIG: paths("./shared/*")}),
    "jsconfig": ("@/text.js", {"web/jsconfig.json": paths("./shared/*")}),
    "fallbacks": ("@/text", {CONFIG: paths("./gone/*", "./shared/*", "./src/*")}),
    "exact": ("words", {CONFIG: paths("shared/text.ts", key="words")}),
    "longest": (
        "@/s/text",
        {CONFIG: {"compilerOptions": {"paths": {"@/*": ["src/*"], "@/s/*": ["shared/*"]}}}},
    ),
    "base": ("text", {CONFIG: {"compilerOptions": {"baseUrl": "shared"}}}),
    "paths from the base": ("@/text", {CONFIG: paths("../shared/*", baseUrl="src")}),
    "comments": (
        "@/text",
        {
            CONFIG: '\ufeff{ // "a\r\n"$schema": "https://a/*",\r\n/* b */ "compilerOptions": '
            '{"paths": {"@/*": ["shared/*", /* c */ ],},}, "include": ["**/*"], }'
        },
    ),
    "a chain": (
        "@/text",
        {
            CONFIG: {"extends": "../conf/a"},
            "conf/a.json": {"extends": "./deep/b.json"},
            "conf/deep/b.json": paths("../../web/shared/*"),
        },
    ),
    "an array": (
        "@/text",
        {
            CONFIG: {"extends": ["./a.json", "./b.json", "./gone.json"]},
            "web/a.json": paths("src/*"),
            "web/b.json": paths("shared/*"),
        },
    ),
    "an override": (
        "@/text",
        {CONFIG: {"extends": "./a", **paths("shared/*")}, "web/a.json": paths("src/*")},
    ),
    "a circle": (
        "@/text",
        {CONFIG: {"extends": "./a"}, "web/a.json": {"extends": "./tsconfig", **paths("shared/*")}},
    ),
    "a package of the workspace": (
        "@/text",
        {
            CONFIG: {"extends": "@acme/settings/web"},
            "conf/package.json": {"name": "@acme/settings"},
            "conf/web.json": paths("${configDir}/shared/*"),
        },
    ),
    "an installed package": (
        "@/text",
        {
            CONFIG: {"extends": "preset", "compilerOptions": {"baseUrl": "."}},
            "node_modules/preset/tsconfig.json": paths("shared/*"),
        },
    ),
    "a generated file": (
        "$lib/text",
        {
            ".gitignore": ".svelte-kit\n",
            CONFIG: {"extends": "./.svelte-kit/tsconfig.json"},
            "web/.svelte-kit/tsconfig.json": paths("../shared/*", key="$lib/*"),
        },
    ),
    "references": (
        "@/text",
        {
            CONFIG: {"files": [], "references": [{"path": "./node"}, {"path": "./app.json"}]},
            "web/node/tsconfig.json": {"include": ["../*.ts"], **paths("../src/*")},
            "web/app.json": {"include": ["src/**/*.ts"], **paths("shared/*")},
        },
    ),
    "excluded from the nearest": (
        "@/text",
        {CONFIG: paths("shared/*"), "web/src/tsconfig.json": {"exclude": ["app"], **paths("./*")}},
    ),
    "imports": ("#text", {"web/package.json": {"imports": {"#text": "./shared/text.js"}}}),
    "imports with conditions": (
        "#s/text",
        {"web/package.json": {"imports": {"#s/*": {"types": "./no/*", "node": "./shared/*.ts"}}}},
    ),
    "exports": (
        "@acme/kit/words",
        {"web/shared/package.json": {"name": "@acme/kit", "exports": {"./words": "./text.ts"}}},
    ),
    "main": ("kit", {"web/shared/package.json": {"name": "kit", "main": "text.js"}}),
}


@pytest.mark.parametrize("case", MAPPED)
def test_the_projects_settings_choose_the_file(root, case):
    check(root, project(*MAPPED[case]), f"{RIGHT}:tidy")


@pytest.mark.parametrize(
    ("module", "settings"),
    [
        ("@/text", {}),
        ("./gone", {}),
        ("@/text", {CONFIG: '{"compilerOptions": {"paths": '}),
        ("@/text", {CONFIG: {"extends": 1, "references": [2], "compilerOptions": {"paths": [3]}}}),
        ("@/text", {CONFIG: paths("gone/*")}),
        ("@/text", {CONFIG: {"include": ["other"], **paths("shared/*")}}),
        ("#t", {"web/package.json": {"imports": {"#t": "./dist/text.js"}}}),
        ("#t", {"web/package.json": {"imports": {"#t": ["./src/text.js", "./shared/text.js"]}}}),
    ],
)
def test_a_file_that_the_settings_do_not_name_is_a_guess(root, module, settings):
    passages = passages_at(root, project(module, settings))
    assert named(passages, "used by") == set()
    assert named(passages, "may be used")


@pytest.mark.parametrize(
    "files",
    [
        {
            "a/cart.ts": "export class Cart {\n  total() {}\n}\n",
            "b/index.ts": 'export * from "@/cart";\n',
            "run.ts": 'import { Cart } from "./b";\n'
            "function run(a: Cart) { // HERE\n  a.total();\n}\n",
        },
        {
            "a/cart.py": "class Cart:\n    def total(self): ...\n",
            "b/cart.py": "class Cart:\n    def total(self): ...\n",
            "c/run.py": "from cart import Cart\ndef run():  # HERE\n    Cart().total()\n",
        },
        {
            "a/cart.rb": "class Cart\n  def total; end\nend\n",
            "b/cart.rb": "class Cart\n  def total; end\nend\n",
            "c/run.rb": "def run # HERE\n  Cart.new.total\nend\n",
        },
    ],
)
def test_what_is_found_through_a_guess_is_a_guess(root, files):
    passages = passages_at(root, files)
    assert named(passages, "used by") == set()
    assert any("total" in p.text for p in passages if p.reason.startswith("may be used"))


def test_a_written_ending_chooses_among_files_of_one_stem(root):
    files = dict.fromkeys(("a.ts", "a.mts", "b.ts"), "export default function tidy() {}\n")
    files["b.vue"] = "<template><p /></template>\n"
    files["run.ts"] = (
        'import a from "./a.mjs";\nimport b from "./b.vue";\nfunction run() { a(b); } // HERE\n'
    )
    check(root, files, "a.mts:tidy b.vue:B")


@given(st.dictionaries(st.text('/*,]}"\\a\n'), st.lists(st.text('/*,]}"\\a\n'))))
def test_comments_are_never_found_inside_strings(data):
    assert _parsed(f"/* a */{json.dumps(data)}// b") == data


NAMESPACES = {
    f"{name}.hpp": f"namespace {name} {{\nnamespace io {{\nvoid sort() {{}}\n"
    "struct File {\n  void shut();\n};\nvoid File::shut() {}\n}\n}\n"
    for name in ("near", "other")
}


def cpp(top, body):
    head = '#include "near.hpp"\n#include "other.hpp"\n'
    return NAMESPACES | {"run.cpp": f"{head}{top}\nvoid run() {{ // HERE\n  {body}\n}}\n"}


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("using other::io::sort;", "sort();"),
        ("using ::other::io::sort;", "sort();"),
        ("using namespace other::io;", "sort();"),
        ("", "using other::io::sort;\n  sort();"),
        ("", "using namespace other::io;\n  sort();"),
        ("namespace o = other::io;", "o::sort();"),
        ("namespace o = other;", "o::io::sort();"),
        ("using namespace other;", "io::sort();"),
        ('#include "all.hpp"', "sort();"),
    ],
)
def test_using_chooses_among_namespaces(root, top, body):
    passages = passages_at(root, cpp(top, body) | {"all.hpp": "using namespace other::io;\n"})
    assert {n for n in named(passages, "used by") if "sort" in n} == {"other.hpp:other.io.sort"}
    assert not any(passage.path == "near.hpp" for passage in passages)


@pytest.mark.parametrize("top", ["using other::io::File;", "using File = other::io::File;"])
def test_using_gives_a_receiver_its_type(root, top):
    used = named(passages_at(root, cpp(top, "File file;\n  file.shut();")), "used by")
    assert {name for name in used if "shut" in name} == {"other.hpp:other.io.File.shut"}


def test_a_name_from_the_library_or_an_unopened_namespace_is_not_certain(root):
    check(root, cpp("using std::sort;", "sort();"), "")
    passages = passages_at(root, cpp("", "sort();"))
    assert named(passages, "used by") == set()
    assert named(passages, "may be used")


def test_the_definition_tool_says_when_it_guesses(root):
    files = {"log.ts": "export default function write() {}\n", "a.ts": 'import say from "@/log";\n'}
    with open_engine(write(root, files)) as engine:
        snapshot = snapshot_of(engine)
        found = definition(snapshot, "say", *snapshot.find("a.ts"))
    assert [passage.symbol for passage in found.passages] == ["write"]
    assert found.notices == ("Which say is meant in a.ts is a guess.",)
