"""What a language tells the rest of the server.

Every language is imported at start-up, so patterns are kept as strings until they are needed.
"""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from footnote.languages.modules import Imports

SLASHES = ("//", "/*")
HASH = ("#",)
DASHES = ("--",)

# Whether a value without quotes is a literal: never, always, or perhaps.
Masking = Literal["code", "config", "prose"]
# A statement is at the top level, directly inside a type, or inside anything else.
Place = Literal["top", "members", "code"]
ANYWHERE: tuple[Place, ...] = ("top", "members", "code")
# The first line, the line of the title, the level and the title. With no title, it only ends the
# sections of that level.
Heading = tuple[int, int, int, str]


class Piece(NamedTuple):
    """Code that is to be parsed apart from its file. Loose lines have no name and no kind."""

    # The line of its name, or else all of it.
    line: str
    name: str = ""
    kind: str = ""
    parent_kind: str = ""


def in_class(piece: Piece) -> tuple[str, str]:
    return ("class _ {", "\n}") if piece.parent_kind == "type" else ("", "")


class Grammar(Struct, frozen=True):
    """How a language is parsed with tree-sitter. No rewriting of a source may move a line."""

    # The grammar's module and function.
    loader: str
    # Files of this package, without `.scm`, which are joined.
    queries: str
    # Neighbours of one name are one definition: clauses, or a signature and its body.
    clauses: bool = False
    # Rewrites what the grammar cannot see through, such as macros.
    rewrite: Callable[[bytes], bytes] = bytes
    # What a piece needs before and after it to parse by itself.
    wrap: Callable[[Piece], tuple[str, str]] = lambda _: ("", "")
    # For speed only: empties the function bodies that define nothing (see `bodies.py`).
    skip_bodies: Callable[[bytes], bytes] = bytes
    # For speed only: runs of `#define` lines are read without the parser.
    has_defines: bool = False
    # The type of node that calls a method with no dot. It has a `receiver` and a `method`.
    message: str = ""


class Rule(NamedTuple):
    """A statement that starts with this pattern defines, or imports, its group `name`.

    A group `scope` qualifies the name, and a group `alias` names an import. The pattern sees
    spaces for comments and between quotes, and may take in brackets only in pairs.
    """

    kind: Literal["function", "type", "module", "variable", "import"]
    pattern: str
    places: tuple[Place, ...] = ("top",)
    # The place that its braces enclose.
    opens: Place = "code"
    # Comes before the group `scope`.
    scope: str = ""
    # Stands in for the scanner's.
    end: str = ""


class Scanner(Struct, frozen=True, eq=False):
    """How a language is read with patterns alone. A statement's first matching rule counts."""

    rules: tuple[Rule, ...]
    # What ends a statement, outside its own brackets.
    end: str
    # If they are not as in C or Python. A group `code` is passed over, and is no string.
    strings: str = ""
    # What is code within a string.
    interpolation: str = ""
    # A text without it defines nothing.
    hint: str = ""
    # A name that is used, and what stands before a member's.
    name: str = r"\b[^\W\d]\w*+"
    dot: str = r"\."
    # A name before a colon is not a use.
    has_labels: bool = False
    # Each declares a variable, its group `name`, perhaps with a group `type`.
    variables: tuple[str, ...] = ()
    # The part of a function's header that names its result, and of a type's that names its bases.
    result: str = ""
    bases: str = ""


def nested(opener: str, closer: str, never: str = "", depth: int = 5) -> str:
    """A pattern for a pair of brackets, with others inside it."""
    inner = f"|{nested(opener, closer, never, depth - 1)}" if depth else ""
    return rf"\{opener}(?>[^\{opener}\{closer}{never}]++{inner})*+\{closer}"


def component_name(written: str) -> str:
    """`UserCard`, for a tag or a file that is called `user-card`."""
    return "".join(word[:1].upper() + word[1:] for word in written.replace("_", "-").split("-"))


class Naming(Struct, frozen=True):
    """How a name in code finds its definition."""

    # "scoped": every bare name follows from scopes and imports. "linked": all files share one
    # namespace, through headers. "named": what scopes and imports leave open goes by name.
    lookup: Literal["scoped", "linked", "named"] = "named"
    # Scoped: a mark in the paths of files that declare globals. With none, there are no globals.
    ambient: str = ""
    # Linked: the endings of the files whose definitions others see.
    headers: tuple[str, ...] = ()
    # Names, and modules, that belong to the language whatever the workspace defines.
    built_in: tuple[str, ...] = ()
    # What a name may hold, as a class of characters.
    letter: str = r"\w"

    # A pattern for the line of a definition, called `NAME`, that no bare name can mean.
    unbound: str = ""

    # A bare lower-case name, with no brackets after it, is often a call.
    bare_calls: bool = False
    # Outside definitions too, as commands are.
    commands: bool = False
    # A variable does not hide a function of the same name.
    calls_past_variables: bool = False
    # The kinds of definition that have variables of their own.
    local_kinds: tuple[str, ...] = ("function",)
    # An unknown capitalised name is a library's type, rather than a module under another name.
    capitals_are_types: bool = True

    has_methods: bool = True
    # So have its built-in lists and maps.
    collections_have_methods: bool = True
    # A bare name is never a member of the type around it.
    needs_self: bool = False
    # A type's body declares its fields with their types, and an interface's methods.
    declares_fields: bool = True
    # Fields come from what methods assign, and no other file adds a member.
    assigns_fields: bool = False
    # A type implements each interface whose methods it has.
    implicit_interfaces: bool = False
    # The keyword of a block that adds to a type from elsewhere.
    extension: str = ""
    # A pattern for the line of a function that does so: inside such a block, if there are any.
    extension_method: str = ""

    # The files of a folder share their names.
    shares_folder: bool = False
    # Code refers to a definition by its scope and its name, and in no other way.
    has_addresses: bool = False
    # A module gives only what it exports, perhaps as its default. `*` only passes names on.
    has_exports: bool = False
    # A module gives all that it binds, and the modules below it.
    has_submodules: bool = False
    # A module also gives the functions of its types.
    exports_methods: bool = False
    # Modules are in scope by their names, with no import, and `super` is the one above.
    module_tree: bool = False

    @property
    def is_scoped(self) -> bool:
        return self.lookup == "scoped"

    @property
    def is_linked(self) -> bool:
        return self.lookup == "linked"


class Language(Struct, frozen=True, eq=False):
    name: str
    # Without the dot, in lower case.
    endings: str = ""
    # What a comment line starts with.
    comments: tuple[str, ...] = ()
    block_comment: tuple[str, str] = ("/*", "*/")
    # Decorators that are documentation.
    doc_decorators: tuple[str, ...] = ()
    # A pattern for whole file names, in lower case.
    files: str = ""
    # A pattern for the programs that a `#!` line may name.
    interpreters: str = ""
    # Another language whose endings it shares, and a pattern that only its own text has.
    mistaken_for: tuple[str, str] = ("", "")
    # The endings that its files have once they are built, as in a stack trace.
    built_as: tuple[str, ...] = ()
    # Stems of the files that stand for their folder.
    folder_files: tuple[str, ...] = ()
    # How the paths of its tests end, by its own conventions.
    test_files: tuple[str, ...] = ()
    purpose: Literal["source", "prose", "config", "other"] = "source"
    masking: Masking = "code"

    # A text is outlined by one of these, or else cut at paragraphs.
    grammar: Grammar | None = None
    scanner: Scanner | None = None
    headings: Callable[[list[str]], Iterable[Heading]] | None = None
    # For a component, which its file defines and names: its text as code, on the same lines.
    as_code: Callable[[str], str] | None = None
    # It is a notebook, whose text is that of `cells.py`.
    has_cells: bool = False

    # Languages of one family can use each other's definitions.
    shares_with: str = ""
    naming: Naming = Naming()
    imports: type[Imports[Any]] = Imports

    @property
    def family(self) -> str:
        return self.shares_with or self.name

    @property
    def is_source(self) -> bool:
        return self.purpose == "source"

    @property
    def is_outlined(self) -> bool:
        return bool(self.grammar or self.scanner or self.headings)

    def is_test(self, path: str) -> bool:
        return f"/{path}".endswith(self.test_files)
