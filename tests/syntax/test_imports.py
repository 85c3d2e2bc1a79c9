"""What each language imports: `alias=module:name`, `*module`, `>export` or `@package`."""

import pytest

from footnote.languages import LANGUAGES
from footnote.syntax.parse import outline

ECMASCRIPT = (
    """
    import a, { b, default as c } from "m"; import * as d from './n.js'; import "effect";
    export * from "o"; export * as e from "p"; export { f as g } from "q"; export { h };
    const { i, j: k, x = 1 } = require("r"), l = require("s").t, u = await import("v");
    // import no from "comment";
    export default class W {}
    """,
    "a=m:default b=m:b c=m:default d=./n.js: *o >e=p: >g=q:f >h=:h i=r:i k=r:j x=r:x l=s:t u=v:"
    " >default=:W",
)
INCLUDES = (
    '#include "a.h"\n#ifdef B\n#  include <b/c.h>\n#endif\n/* #include "no.h" */',
    "*a.h *b/c.h",
)
SAMPLES = {
    "objc": ('#import "a.h"\n#import <b/c.h>', "*a.h *b/c.h"),
    "python": (
        "import a.b, c.d as e\nfrom . import f\nfrom ..g import (h, # No.\n i as j)\n"
        "'''\nimport no\n'''\ntry: from k import *\nexcept: pass",
        "a=a: e=c.d: f=.:f h=..g:h j=..g:i *k",
    ),
    "javascript": ECMASCRIPT,
    "tsx": ECMASCRIPT,
    "typescript": (
        'import type { A } from "a"; import { type B as C } from "b"; import d = require("d");'
        " export = E;",
        "A=a:A C=b:B d=d: >default=:E",
    ),
    "go": (
        'package a\nimport "net/http"\nimport (\n\t// (old)\n\tx "a/b"\n\t. "c"\n\t_ "d"\n'
        '\t"e.io/go-yaml/v3"\n\t"f.in/ini.v1"\n)',
        "http=net/http: x=a/b: *c yaml=e.io/go-yaml/v3: ini=f.in/ini.v1:",
    ),
    "rust": (
        "use crate::a::B; pub use c::d::{self, e::{F, G as H}, i::*}; use super::*;",
        "B=crate.a:B d=c:d F=c.d.e:F H=c.d.e:G *c.d.i *super",
    ),
    "java": (
        "package a.b; import c.D; import static c.D.e; import f.g.*;",
        "@a.b D=c:D e=c.D:e *f.g",
    ),
    "c": INCLUDES,
    "cpp": INCLUDES,
    "csharp": (
        "using A.B; using static A.C; using D = A.E<F.G>; namespace H.I;",
        "*A.B *A.C D=A:E @H.I",
    ),
    "ruby": (
        "require 'a/b'\nrequire_relative '../c'\nautoload :D, 'd'\ne.load 'no'",
        "*a/b *../c *d",
    ),
    "php": (
        r"<?php namespace A\B; use C\D, E\F as G; use H\{I, J\K}; require __DIR__ . '/l.php';",
        "@A.B D=C:D G=E:F I=H:I K=H.J:K */l.php",
    ),
    "kotlin": ("package a\nimport b.C\nimport b.D as E\nimport f.g.*", "@a C=b:C E=b:D *f.g"),
    "swift": ("import A\n@testable import B\nimport struct C.D", "*A *B *C"),
    "scala": (
        "package a\nimport b.c.D, e.F\nimport g.h.{I, J => K, _}\nimport l.M as N\nimport o.*",
        "@a D=b.c:D F=e:F I=g.h:I K=g.h:J *g.h N=l:M *o",
    ),
    "lua": (
        'local a = require("b.c")\nlocal d = require "e"\nlocal f = require("g").h',
        "a=b.c: d=e: f=g:h",
    ),
    "bash": ('source a.sh\n. "$DIR/b.sh"\nload c\necho source no', "*a.sh */b.sh *c"),
    "elixir": (
        "alias A.B\nalias A.C, as: D\nalias E.{F, G.H}\nimport I, only: [j: 1]",
        "B=A:B D=A:C F=E:F H=E.G:H *I",
    ),
    "haskell": (
        "import A.B\nimport qualified C as D\nimport E (f, G(..))\nimport H hiding (i)"
        "\nimport J qualified as K (l)\nimport qualified M as K hiding (n)"
        "\nimport N qualified as K",
        "A.B.=A.B: *A.B D.=C: E.=E: f=E:f G=E:G H.=H: *H K.=J: K.=M: K.=N:",
    ),
    "zig": ('const a = @import("a.zig");\npub const B = @import("c.zig").D;', "a=a.zig: B=c.zig:D"),
}
FORMS = {"name": "{2}={0}:{1}", "export": ">{2}={0}:{1}", "all": "*{0}", "package": "@{0}"}


@pytest.mark.parametrize(
    "language", [n for n, row in LANGUAGES.items() if row.grammar and not row.as_code]
)
def test_imports(language):
    text, expected = SAMPLES[language]
    found = outline(text + "\n", LANGUAGES[language]).imports
    assert {FORMS[i.kind].format(i.module, i.name, i.alias) for i in found} == set(expected.split())


@pytest.mark.parametrize(
    ("language", "form"),
    [
        ("python", "from a import (%s)"),
        ("typescript", 'import {%s} from "a";'),
        ("javascript", 'const {%s} = require("a");'),
        ("rust", "use a::{%s};"),
        ("haskell", "import A (%s)"),
    ],
)
def test_a_long_list_loses_no_name(language, form):
    names = [f"name{n}" for n in range(3000)]
    found = outline(form % ", ".join(names) + "\n", LANGUAGES[language]).imports
    assert {i.name for i in found} >= set(names)
