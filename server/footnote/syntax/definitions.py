"""The definitions of a source file: nested, and each with its leading comments."""

from collections.abc import Iterator

from tree_sitter import Tree

from footnote.languages.model import Grammar, Language
from footnote.syntax.defines import Runs, with_runs, without_runs
from footnote.syntax.grammars import parse
from footnote.syntax.literals import blanked, inserted, is_balanced, missing_closers
from footnote.syntax.matches import MAX_NAME, Match, find_matches
from footnote.syntax.outline import Definition, Import
from footnote.syntax.statements import scan

MAX_COMMENT_LINES = 300


def definitions_and_imports(
    text: str, lines: list[str], language: Language
) -> tuple[list[Definition], list[Import], bool]:
    """Also whether a limit was reached."""
    if language.scanner:
        matches, imports, is_partial = scan(text, language, language.scanner)
        return _nest(matches, {}, lines, language), imports, is_partial
    grammar = language.grammar
    assert grammar
    source, runs = grammar.skip_bodies(text.encode(errors="replace")), Runs()
    if grammar.has_defines:
        source, runs = without_runs(source)

    def read(source: bytes, tree: Tree) -> tuple[list[Definition], list[Import]]:
        matches, leading, imports = find_matches(tree.root_node, source, grammar)
        if runs:
            matches = with_runs(matches, runs, source, lines)
        if grammar.clauses:
            matches = _join_clauses(matches)
        return _nest(matches, leading, lines, language), imports

    readings = (read(*parsed) for parsed in _parses(grammar.rewrite(source), language, grammar))
    best = max(readings, key=lambda found: _worth(found[0]), default=None)
    return (*best, False) if best else ([], [], True)


def _parses(source: bytes, language: Language, grammar: Grammar) -> Iterator[tuple[bytes, Tree]]:
    """An open bracket can cost all that follows it, so a second parse has it closed."""
    if not (tree := parse(source, grammar)):
        return
    yield source, tree
    if tree.root_node.has_error and not is_balanced(text := source.decode("latin-1")):
        closers = missing_closers(blanked(text, language))
        source = inserted(text, closers).encode("latin-1")
        if closers and (tree := parse(source, grammar)):
            yield source, tree


def _worth(definitions: list[Definition]) -> tuple[int, int]:
    """More definitions are better, and then fewer that an unclosed one has swallowed."""
    return len(definitions), sum(definition.parent < 0 for definition in definitions)


def _join_clauses(matches: list[Match]) -> list[Match]:
    joined: list[Match] = []
    unclosed: list[Match] = []
    for match in matches:
        sibling = None
        while unclosed and unclosed[-1].end_byte <= match.start_byte:
            sibling = unclosed.pop()
        if sibling and _continues(match, sibling):
            sibling.end_byte, sibling.end = match.end_byte, match.end
            unclosed.append(sibling)
        else:
            joined.append(match)
            unclosed.append(match)
    return joined


def _continues(match: Match, previous: Match) -> bool:
    same = (previous.name, previous.scope, previous.kind) == (match.name, match.scope, match.kind)
    # Only comments and decorators fit between clauses. Further off is another function.
    return same and match.kind == "function" and match.start - previous.end < 12


def _nest(
    matches: list[Match], leading: dict[int, int], lines: list[str], language: Language
) -> list[Definition]:
    definitions: list[Definition] = []
    # The enclosing definitions, outermost first: the index, the symbol and the match of each.
    unclosed: list[tuple[int, str, Match]] = []
    # Comments at or above this line belong to an earlier definition.
    # The loop runs for every macro of a header, so it calls neither `max` nor `min`.
    floor = 0
    for match in matches:
        twin = None
        while unclosed:
            index, _, outer = unclosed[-1]
            if outer.end_byte < match.end_byte:
                if outer.end > floor:
                    floor = outer.end
            elif outer.start_byte == match.start_byte and outer.end_byte == match.end_byte:
                # Several names of one statement, as in `int a, b;`, are siblings.
                twin = definitions[index]
            else:
                break
            unclosed.pop()
        parent, scope = -1, ""
        if unclosed:
            parent, scope, outer = unclosed[-1]
            if _is_redundant(match, outer):
                continue
        if twin and twin.name == match.name:
            unclosed.append((len(definitions) - 1, twin.symbol, match))
            continue
        if match.scope:
            scope = f"{scope}.{match.scope}" if scope else match.scope
        if twin:
            start, doc_start, doc_end = twin.start, twin.doc_start, twin.doc_end
        elif match.start <= floor + 1:
            start, doc_start, doc_end = match.start, 0, 0
        else:
            start, doc_start, doc_end = _preamble(match.start, floor, leading, lines, language)
        if match.doc:
            doc_start, doc_end = match.doc
        name, end = match.name, match.end if match.end <= len(lines) else len(lines)
        if lines[end - 1].endswith("*/"):
            end = match.end = _without_next_comment(match.line, end, lines, language)
        unclosed.append((len(definitions), f"{scope}.{name}"[-MAX_NAME:] if scope else name, match))
        definitions.append(
            Definition(name, match.kind, start, match.line, end, parent, scope, doc_start, doc_end)
        )
        if match.start > floor:
            floor = match.start
    return definitions


def _is_redundant(match: Match, outer: Match) -> bool:
    """A local variable, or the inner half of `typedef struct a {...} a`."""
    if match.kind == "variable":
        return outer.kind == "function"
    return match.name == outer.name and (match.start, match.end) == (outer.start, outer.end)


def _without_next_comment(line: int, end: int, lines: list[str], language: Language) -> int:
    """A body that ends by indentation, as in Scala, may take in the next definition's comment."""
    if not (first := _block_start(end, line, lines, language)):
        return end
    return next(n for n in range(first - 1, 0, -1) if n == line or lines[n - 1].strip())


def _preamble(
    start: int, floor: int, leading: dict[int, int], lines: list[str], language: Language
) -> tuple[int, int, int]:
    """The first line of the comments and decorators above `start`, and the comments' lines."""
    doc_start = doc_end = 0
    closing = language.block_comment[1]
    while (above := start - 1) > floor:
        line = lines[above - 1].strip()
        if not line:
            # A documentation block may stand one line off, unless it heads the file.
            if doc_end or above < 2 or not lines[above - 2].endswith("*/"):
                break
            first = _block_start(above - 1, floor, lines, language)
            if first < 2 or lines[first - 1].strip() != "/**":
                break
            start, above = first, above - 1
        elif floor < leading.get(above, 0) <= above:
            start = leading[above]
            if not lines[start - 1].lstrip().startswith(language.doc_decorators):
                continue
        elif line.endswith(closing) and (first := _block_start(above, floor, lines, language)):
            start = first
        elif line.startswith(language.comments) and not line.startswith("#!"):
            start = above
        else:
            break
        doc_start, doc_end = start, doc_end or above
    return start, doc_start, doc_end


def _block_start(last: int, floor: int, lines: list[str], language: Language) -> int:
    """The line that starts the block comment that ends on `last`, or 0 if it follows code."""
    opening, closing = language.block_comment
    for number in range(last, max(floor, last - MAX_COMMENT_LINES), -1):
        line = lines[number - 1]
        if line.lstrip().startswith(opening):
            return number
        if (opening in line) if number == last else line.endswith(closing):
            break
    return 0
