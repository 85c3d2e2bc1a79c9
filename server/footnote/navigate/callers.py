"""Who calls a definition, and a test of it."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import NamedTuple

from footnote.index.roles import Role
from footnote.index.words import split_identifier
from footnote.navigate.codebase import Codebase, SourceFile, Symbol
from footnote.navigate.mentions import files_with, is_comment, lines_with
from footnote.navigate.resolve.resolver import Resolver

MOST_CALLERS = 3
# For each of callers and tests: how many files to read, and how many mentions to resolve.
MOST_FILES = 12
MOST_CHECKS = 8

_CONSTRUCTORS = ("__init__", "__new__", "constructor", "__construct", "initialize", "init")


class Call(NamedTuple):
    source: SourceFile
    line: int
    # The name as it is written there, and what holds the line.
    name: str
    caller: Symbol
    # False where only the name matches.
    is_sure: bool = True


class Callers(NamedTuple):
    calls: list[Call]
    test: Call | None
    # Other code names it too, and was left out or not looked at.
    is_sample: bool


def callers_and_test(codebase: Codebase, resolver: Resolver, target: Symbol) -> Callers:
    if (owner := target.parent) and target.definition.name in (
        *_CONSTRUCTORS,
        owner.definition.name,
    ):
        target = owner
    name = target.definition.name
    if not re.sub("[$.-]", "_", name).rstrip("?!'").isidentifier():
        return Callers([], None, False)
    numbers = files_with(name, codebase.snapshot).tolist()
    roles = codebase.roles(numbers)

    def calls(in_tests: bool, most: int) -> tuple[list[Call], bool]:
        files = [
            n for n, role in zip(numbers, roles, strict=True) if (role == Role.TEST) == in_tests
        ]
        others = (s for s in codebase.nearest(files, target.source) if s is not target.source)
        sources = chain([target.source], others)
        found = _in_turn(_calls(name, source) for source in islice(sources, MOST_FILES))
        wanted = (c for c in found if _is_in_test(c) == in_tests and not _is_inside(c, target))
        confirmed = _confirmed(resolver, target, wanted, most)
        return confirmed[:most], bool(confirmed[most:] or next(wanted, None) or next(sources, None))

    (callers, more_callers), (tests, more_tests) = calls(False, MOST_CALLERS), calls(True, 1)
    return Callers(callers, tests[0] if tests else None, more_callers or more_tests)


def _in_turn(files: Iterator[Iterator[Call]]) -> Iterator[Call]:
    """A few calls of each file before the rest of any, so that none can use up the checks."""
    started = []
    for calls in files:
        yield from islice(calls, MOST_CALLERS + 2)
        started.append(calls)
    yield from chain.from_iterable(started)


def _calls(name: str, source: SourceFile) -> Iterator[Call]:
    """The first mention in each definition."""
    seen: set[Symbol] = set()
    aliases = [i.alias for i in source.outline.imports if (i.kind, i.name) == ("name", name)]
    for written in dict.fromkeys((*aliases[:3], name)):
        for line in lines_with(written, source):
            holder = source.holder(line)
            # Outside definitions, a mention that is no call is mostly an import.
            is_call = source.naming.commands or f"{written}(" in source.code[line - 1]
            if (
                (is_call or holder.definition.name)
                and holder not in seen
                and not is_comment(source, line)
            ):
                seen.add(holder)
                yield Call(source, line, written, holder)


def _is_in_test(call: Call) -> bool:
    """Also where tests share a file with the code, as in Rust and Zig."""
    if call.source.role == Role.TEST:
        return True
    definition = call.caller.definition
    return definition.scope.partition(".")[0] in ("tests", "test") or " " in definition.name


def _is_inside(call: Call, target: Symbol) -> bool:
    definition = target.definition
    return call.source is target.source and definition.start <= call.line <= definition.end


def _names_owner(source: SourceFile, target: Symbol) -> bool:
    """A match by name needs more: a name that is no common word, or a mention of its home."""
    home, definition = target
    if source is home or len(split_identifier(definition.name)) > 1:
        return True
    owner = definition.scope.rpartition(".")[2]
    return (owner if len(owner) > 1 else PurePosixPath(home.path).stem) in source.document.text


def _confirmed(resolver: Resolver, target: Symbol, calls: Iterator[Call], most: int) -> list[Call]:
    """The calls that resolve to the target, then those that might. Never those of a namesake."""
    sure: list[Call] = []
    possible: list[Call] = []
    for call in islice(calls, MOST_CHECKS):
        source, line, name, caller, _ = call
        uses = caller.fragment().uses(line, line) if caller.is_short else ()
        results = [resolver.resolve(source, use) for use in uses if use.name == name]
        matching = [is_sure for symbols, is_sure in results if target in symbols]
        others = (symbol for symbols, is_sure in results if is_sure for symbol in symbols)
        if any(matching):
            sure.append(call)
        elif (matching and _names_owner(source, target)) or any(
            resolver.overrides(target, other) for other in others
        ):
            possible.append(call._replace(is_sure=False))
        if len(sure) == most:
            break
    return [*sure, *possible]
