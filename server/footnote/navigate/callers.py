"""Who calls a definition, and a test of it."""

import re
from collections.abc import Iterator
from heapq import merge
from itertools import chain, groupby, islice, repeat
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from footnote.index.roles import Role
from footnote.index.words import split_identifier
from footnote.navigate.aliases import Aliases, aliases_of
from footnote.navigate.codebase import Codebase, SourceFile, Symbol
from footnote.navigate.mentions import files_with, is_comment, lines_with
from footnote.navigate.resolve.resolver import Resolver
from footnote.syntax.uses import Use

MOST_CALLERS = 3
# For each of callers and tests: how many files to read, and how many definitions to resolve.
MOST_FILES = 12
MOST_CHECKS = 12
# The files whose imports are looked at for another name, and the mentions in one definition.
MOST_IMPORTERS = 40
MOST_MENTIONS = 8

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
    """A few that are sure, or else possible, from a bounded search."""
    if not _has_name(target := _called(target)):
        return Callers([], None, False)
    aliases = aliases_of(codebase, resolver, target, MOST_IMPORTERS)
    numbers = _files(codebase, aliases)
    roles = codebase.roles(numbers)

    def calls(in_tests: bool, most: int) -> tuple[list[Call], bool]:
        files = [
            n for n, role in zip(numbers, roles, strict=True) if (role == Role.TEST) == in_tests
        ]
        sources = _likeliest(codebase, target, files)
        found = _in_turn(_mentions(source, aliases) for source in islice(sources, MOST_FILES))
        wanted = (
            m for m in found if _is_in_test(m[0]) == in_tests and not _is_inside(m[0], target)
        )
        confirmed: list[Call] = []
        for mentions in islice(wanted, MOST_CHECKS):
            call = _confirmed(resolver, target, mentions)
            # A definition's mentions come in two runs if an inner one stands between them.
            if call and _place(call) not in map(_place, confirmed):
                confirmed.append(call)
            if sum(call.is_sure for call in confirmed) == most:
                break
        confirmed.sort(key=lambda call: not call.is_sure)
        return confirmed[:most], bool(confirmed[most:] or next(wanted, None) or next(sources, None))

    (callers, more_callers), (tests, more_tests) = calls(False, MOST_CALLERS), calls(True, 1)
    is_sample = more_callers or more_tests or aliases.is_partial
    return Callers(callers, tests[0] if tests else None, is_sample)


def every_call(codebase: Codebase, resolver: Resolver, target: Symbol) -> Iterator[Call]:
    """The same search with no bounds: all that the sample is drawn from."""
    aliases = aliases_of(codebase, resolver, target := _called(target), None)
    for source in _likeliest(codebase, target, _files(codebase, aliases)):
        outside = (m for m in _mentions(source, aliases) if not _is_inside(m[0], target))
        yield from filter(None, (_confirmed(resolver, target, mentions) for mentions in outside))


def _called(target: Symbol) -> Symbol:
    """A constructor is called by its type's name."""
    owner = target.parent
    is_constructor = owner and target.definition.name in (*_CONSTRUCTORS, owner.definition.name)
    return owner if owner and is_constructor else target


def _has_name(target: Symbol) -> bool:
    return re.sub("[$.#-]", "_", target.definition.name).rstrip("?!'").isidentifier()


def _files(codebase: Codebase, aliases: Aliases) -> list[int]:
    named = (n for name in aliases.names for n in files_with(name, codebase.snapshot).tolist())
    return sorted({*named, *(source.file.number for source in aliases.defaults if source.file)})


def _likeliest(codebase: Codebase, target: Symbol, numbers: list[int]) -> Iterator[SourceFile]:
    """Its own file, those that also name its type, and then the rest, each nearest first."""
    home, groups = target.source, [numbers]
    if len(numbers) > MOST_FILES and (owner := target.definition.scope.rpartition(".")[2]):
        near = np.intersect1d(numbers, files_with(owner, codebase.snapshot))
        groups = [near.tolist(), np.setdiff1d(numbers, near).tolist()]
    yield home
    yield from (s for group in groups for s in codebase.nearest(group, home) if s is not home)


def _in_turn(files: Iterator[Iterator[list[Call]]]) -> Iterator[list[Call]]:
    """A few callers of each file before the rest of any, so that none can use up the checks."""
    started = []
    for calls in files:
        yield from islice(calls, MOST_CALLERS + 2)
        started.append(calls)
    yield from chain.from_iterable(started)


def _mentions(source: SourceFile, aliases: Aliases) -> Iterator[list[Call]]:
    """Those of each definition. Only parsing tells a call from a docstring or a namesake."""
    lines = merge(*(zip(lines_with(n, source), repeat(n)) for n in aliases.inside(source)))
    calls = (Call(source, line, name, source.holder(line)) for line, name in lines)
    for _, group in groupby(filter(_may_call, calls), _place):
        yield sorted(group, key=lambda call: not _looks_called(call))[:MOST_MENTIONS]


def _place(call: Call) -> tuple[SourceFile, int]:
    return call.source, call.caller.definition.start


def _may_call(call: Call) -> bool:
    # Outside definitions, a mention that is no call is mostly an import or an export.
    is_loose = call.caller.definition.name in ("", "default", "exports")
    is_use = not is_loose or call.source.naming.commands or _looks_called(call)
    return is_use and not is_comment(call.source, call.line)


def _looks_called(call: Call) -> bool:
    code, name = call.source.code[call.line - 1], call.name
    return any(form in code for form in (f"{name}(", f"{name}<", f"<{name}"))


def _is_in_test(call: Call) -> bool:
    """Also where tests share a file with the code, as in Rust and Zig."""
    if call.source.role == Role.TEST:
        return True
    definition = call.caller.definition
    return definition.scope.partition(".")[0] in ("tests", "test") or " " in definition.name


def _is_inside(call: Call, target: Symbol) -> bool:
    definition = target.definition
    return call.source is target.source and definition.start <= call.line <= definition.end


def _is_likely(target: Symbol, use: Use, source: SourceFile, guesses: list[Symbol]) -> bool:
    """A match by name needs more: a name that is no common word, or a mention of its home."""
    home, definition = target
    if not use.receivers and source.binds(use.name):
        # Only the file that the import names is in doubt.
        return True
    if use.receivers and definition.kind == "function" and not use.is_call:
        return False
    if len(split_identifier(definition.name)) > 1:
        return True
    owner = definition.scope.rpartition(".")[2]
    owner = owner if len(owner) > 1 else PurePosixPath(home.path).stem
    is_likeliest = guesses[0].definition.symbol == definition.symbol
    return is_likeliest and (source is home or owner in source.document.text)


def _confirmed(resolver: Resolver, target: Symbol, mentions: list[Call]) -> Call | None:
    """The first that resolves to the target, or else that might. Never that of a namesake."""
    possible = None
    source, line, _, caller, _ = mentions[0]
    fragment = (caller if caller.is_short else source.chunk(line)).fragment()
    for call in mentions:
        for use in fragment.uses(call.line, call.line):
            symbols, is_sure = (
                resolver.resolve(source, use) if use.name == call.name else ([], True)
            )
            if target in symbols and is_sure:
                return call
            if (target in symbols and _is_likely(target, use, source, symbols)) or (
                is_sure and any(resolver.overrides(target, other) for other in symbols)
            ):
                possible = possible or call._replace(is_sure=False)
    return possible
