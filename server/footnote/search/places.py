"""The places in the workspace that a text names, whichever machine's paths it carries."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from footnote.index.documents import RecentlyUsed
from footnote.index.roles import Role, role_of
from footnote.index.segment import Segment
from footnote.index.snapshot import Snapshot
from footnote.languages import language_of
from footnote.search.installed import Installed, installed
from footnote.search.mentions import MOST_MENTIONS, Mention, mentions
from footnote.syntax.outline import Definition, Outline

# A name that fits more files than this equally well names none of them.
MOST_NAMESAKES = 3
# No more outlines than this are read to tell namesakes apart.
MOST_COMPARED = 24

_NOT_IN_NAME = re.compile(r"[^a-z0-9_-]")
_IDENTIFIER = re.compile(r"[^\W\d]\w*[?!]?")
# What compilers call a closure, or add to a function's name.
_MADE_UP = re.compile(r"func\d+|closure|lambda|operator|h[0-9a-f]{16}|[bdg]__[\d_]+|MoveNext")
_PERMALINK = re.compile(r"([^/]+)(?:/-)?/(?:blob|blame|raw|tree|src(?=/[0-9a-f]{7,}/))/[^/]+/")
_DECLARED = re.compile(
    r"""^module\s+(\S+?)(?:/v\d+)?\s|^\s*\{?\s*"?name"?\s*[:=]\s*"(.+?)\"""", re.M
)
_MANIFESTS = ("package.json", "go.mod", "Cargo.toml", "composer.json")
_STANDS_FOR_FOLDER = ("init", "index", "mod")

_by_stem: WeakKeyDictionary[Segment, dict[str, list[int]]] = WeakKeyDictionary()


class Spot(NamedTuple):
    """A place in the snapshot."""

    file: int
    # 0 if the text gives none, or if the function that it names has since moved away from it.
    line: int
    # The one that the text names, or else the one around the line.
    definition: Definition | None
    mention: Mention
    # False if another file fits as well, or if the text may mean another repository's.
    is_sure: bool = True

    @property
    def is_frame(self) -> bool:
        return self.mention.kind == "frame"


class Places(NamedTuple):
    # Frames, with the deepest of each trace first. Then other lines, and then files and modules.
    spots: list[Spot]
    # Frames and lines that are not in the workspace, each trace from its deepest frame outwards.
    elsewhere: list[Mention]


# A question's text is looked through for its evidence, and then for each of its searches.
_found: WeakKeyDictionary[Snapshot, RecentlyUsed[list[Spot]]] = WeakKeyDictionary()
_mentions = lru_cache(maxsize=2)(mentions)


def find(snapshot: Snapshot, text: str) -> Places:
    places, known = Places([], []), set[object]()
    depths, ranks = Counter[int](), list[tuple[int, int]]()
    for mention in _mentions(text):
        if (key := (mention.path, mention.line, mention.function)) in known:
            continue
        known.add(key)
        if not (spots := _spots(snapshot, mention)):
            places.elsewhere.extend([mention] if mention.line else [])
            continue
        depths[mention.trace] += 1
        is_frame = mention.kind == "frame"
        for spot in spots:
            if spot[:3] not in known:
                known |= {spot[:3], (spot.file, 0, spot.definition)}
                ranks.append((0, depths[mention.trace]) if is_frame else (1, 0))
                places.spots.append(spot)
    order = sorted(range(len(ranks)), key=ranks.__getitem__)
    spots = [places.spots[number] for number in order]
    if any(installed(spot.mention.path) for spot in spots):
        # The workspace is a library, so other frames are its user's, unless more than a name fits.
        spots = [spot for spot in spots if not _is_namesake(snapshot, spot)]
    return places._replace(spots=spots)


def _spots(snapshot: Snapshot, mention: Mention) -> list[Spot]:
    known = _found.setdefault(snapshot, RecentlyUsed(2 * MOST_MENTIONS))
    if (spots := known.get(mention)) is None:
        spots = known.put(
            mention, _in_files(snapshot, mention) or _in_modules(snapshot, mention), 1
        )
    return spots


def _is_namesake(snapshot: Snapshot, spot: Spot) -> bool:
    written = spot.mention.path
    if not spot.mention.line or "/" not in written or installed(written):
        return False
    return _fit(written.lower().split("/"), snapshot.name_of(spot.file)[0])[0] < 2


def _in_files(snapshot: Snapshot, mention: Mention) -> list[Spot]:
    if not (files := list(_named(snapshot, mention.path.rpartition("/")[2]))):
        return []
    written = (mention.before + mention.path).lower().split("/")
    library = installed(mention.path, mention.before)
    fits = [(fit, file, path) for file, path in files if (fit := _fit(written, path))[0]]
    if library:
        fits = [each for each in fits if _is_library(snapshot, *each[1:], library)]
    fits.sort(key=lambda each: (-each[0][0], not each[0][1], each[2]))
    # The virtual machines that give a file's bare name give its package with the function.
    has_package = mention.before.endswith("(") and mention.before[-2:-1].strip() != ""
    has_package &= mention.kind == "frame" and "/" not in mention.path
    link = _PERMALINK.search(mention.path) if mention.before.endswith(":") else None
    ranked = []
    for (shared, is_whole), file, path in fits[:MOST_COMPARED]:
        spot, support = _pinned(snapshot, file, mention)
        if has_package and not _is_in_package(_outline(snapshot, file), path, mention.function):
            continue
        is_within = shared > mention.path.strip("./").count("/") and mention.path[0] != "/"
        if link:
            is_ours = link[1].lower() in f"{snapshot.name_of(file)[1].name}/{path}".lower()
            is_likely, spot = is_whole and (is_ours or shared > 1), spot._replace(is_sure=is_ours)
            is_likely |= is_whole and mention.line > 0
        elif library and (library.is_runtime or not (library.package or "/" in library.path)):
            is_likely = support == 3
        elif is_within or shared > 1 or support > 1:
            is_likely = True
        else:
            # Only its name fits. That is enough at the top, unless the line is another function's.
            is_other = mention.function and (spot.definition or not spot.line)
            is_likely = support > 0 or (is_whole and not is_other)
            spot = spot._replace(is_sure=is_whole)
        if is_likely:
            ranked.append(((support > 1, shared, support, is_whole), spot))
    best = max((rank for rank, _ in ranked), default=None)
    return _unless_many([spot for rank, spot in ranked if rank == best])


def _unless_many(spots: list[Spot]) -> list[Spot]:
    if len(spots) > MOST_NAMESAKES:
        return []
    return [spot._replace(is_sure=False) for spot in spots] if spots[1:] else spots


def _fit(written: list[str], path: str) -> tuple[int, bool]:
    """How many of its last names a path shares with the written one, and whether that is all."""
    names, shared = path.lower().split("/"), 0
    if (built := written[-1].rpartition(".")[2]) in language_of(path).built_as and written[1:]:
        names[-1] = f"{names[-1].rpartition('.')[0]}.{built}"
    for name, given in zip(reversed(names), reversed(written), strict=False):
        # Other text may stand before the path's first name.
        if not given.endswith(name) or not _NOT_IN_NAME.match(f" {given}"[-len(name) - 1]):
            break
        shared += 1
        if given != name:
            break
    return shared, shared == len(names)


def _pinned(snapshot: Snapshot, file: int, mention: Mention) -> tuple[Spot, int]:
    """And how well the file bears the mention out.

    3: it has the function at that line. 2: it has the function. 1: it has the line, and no
    function was named. 0: neither.
    """
    if not (mention.line or mention.function):
        return Spot(file, 0, None, mention), 0
    return pinned(_outline(snapshot, file), file, mention)


def pinned(outline: Outline, file: int, mention: Mention) -> tuple[Spot, int]:
    line = mention.line
    has_line = bool(outline.chunks) and 0 < line <= outline.chunks[-1].end
    around = outline.enclosing(line, line) if has_line else None
    while around and around.kind == "variable" and around.parent >= 0:
        around = outline.definitions[around.parent]
    words = _IDENTIFIER.findall(mention.function.replace("$", " "))
    while words[1:] and _MADE_UP.fullmatch(words[-1]):
        words.pop()
    for word in reversed(words[-3:]):
        if not (named := [d for d in outline.definitions if d.name == word]):
            continue
        if holders := [d for d in named if d.line <= line <= d.end]:
            inner = holders[-1] if holders[-1].kind == "function" else around
            return Spot(file, line, inner, mention), 3
        # A name that the outline lacks may be an inner function's, so the line is trusted.
        if not line or (word == words[-1] and named[0].kind != "variable"):
            scopes = set(words[:-1])
            nearest = min(
                named,
                key=lambda d: (
                    d.scope.rpartition(".")[2] not in scopes,
                    min(abs(d.start - line), abs(d.end - line)),
                ),
            )
            return Spot(file, 0, nearest, mention), 2
    is_nameless = not mention.function or mention.function.endswith(">")
    return Spot(file, line if has_line else 0, around, mention), has_line and is_nameless


def _is_library(snapshot: Snapshot, file: int, path: str, library: Installed) -> bool:
    """Whether the workspace holds the source of this library, and this is that file of it."""
    root = snapshot.name_of(file)[1]
    whole, inner = f"/{root.name}/{path}", f"/{library.path}"
    if not whole.lower().endswith(inner.lower()):
        return False
    above = whole[: -len(inner)]
    folder = f"{above}/".split("/", 2)[2] if above else ""
    if not library.package:
        is_aside = role_of(f"{folder}{path.rpartition('/')[2]}") in (Role.TEST, Role.EXAMPLE)
        return not (above and snapshot.find(f"{folder}__init__.py")) and not (folder and is_aside)
    name = _plain(library.package)
    if name in map(_plain, [above.rpartition("/")[2], *re.split(r"/|\.\w+$", library.path)]):
        return True
    manifests = (
        each for n in _MANIFESTS for each in snapshot.find(folder + n) if each.root == root
    )
    declared = (_DECLARED.search(d.text) for d in map(snapshot.document, manifests) if d)
    return any(_plain((d[1] or d[2]).rpartition("/")[2]) == name for d in declared if d)


def _is_in_package(outline: Outline, path: str, name: str) -> bool:
    """Whether a qualified name is that of something in this file."""
    names = _IDENTIFIER.findall(name)
    if declared := [each.module for each in outline.imports if each.kind == "package"]:
        packages = (_IDENTIFIER.findall(module) for module in declared)
        return any(names[: len(package)] == package for package in packages)
    return len(names) < 3 or f"/{'/'.join(names[:-2])}/" in f"/{path}"


def _in_modules(snapshot: Snapshot, mention: Mention) -> list[Spot]:
    """The file of the longest start of a name such as `shop.cart.Cart.add` or `crate::cart`."""
    if mention.line or mention.before.endswith(":"):
        return []
    names = re.split(r"[./$]|::", mention.path)[:12]
    for count in range(len(names), 1, -1):
        files = list(islice(_named(snapshot, names[count - 1]), 10 * MOST_COMPARED))
        wanted = tuple(_plain(name) for name in names[:count] if name not in ("crate", "super"))
        is_declared, spots = names[count - 1][:1].isupper() and count > 2, []
        for file, path in files:
            module = _module(snapshot.name_of(file)[1].name, path)
            if not module or module[-1:] != wanted[-1:]:
                continue
            if module[-len(wanted) :] == wanted or (
                is_declared
                and _is_in_package(_outline(snapshot, file), path, ".".join(names[:count]) + ".x")
            ):
                function = ".".join(names[count - 1 :]) if names[count:] else ""
                spots.append(_pinned(snapshot, file, mention._replace(function=function))[0])
        if spots:
            spots = [spot for spot in spots if spot.definition] or spots
            exact = [s for s in spots if names[count - 1] in snapshot.name_of(s.file)[0]]
            return _unless_many(exact or spots)
    return []


@lru_cache(maxsize=4096)
def _module(root_name: str, path: str) -> tuple[str, ...]:
    """Empty for a file that is neither source nor a test."""
    if role_of(path) not in (Role.SOURCE, Role.TEST):
        return ()
    names = map(_plain, re.split(r"[./]", f"{root_name}/{path}".rpartition(".")[0]))
    module = tuple(name for name in names if name not in ("src", "lib"))
    return module[:-1] if module[-1:] and module[-1] in _STANDS_FOR_FOLDER else module


def _outline(snapshot: Snapshot, file: int) -> Outline:
    return snapshot.outline(snapshot.file_at(file))


def _named(snapshot: Snapshot, name: str) -> Iterator[tuple[int, str]]:
    """The number and path of each file that may have this name, with any ending."""
    stem = _stem(name)
    for part in snapshot.parts:
        if (table := _by_stem.get(part.segment)) is None:
            table = _by_stem[part.segment] = _stems(part.segment.paths)
        for number in table.get(stem, ()):
            if snapshot.live_files[part.first_file + number]:
                yield part.first_file + number, part.segment.paths[number]


def _stems(paths: list[str]) -> dict[str, list[int]]:
    table = defaultdict(list)
    for number, path in enumerate(paths):
        folder, _, name = path.rpartition("/")
        table[stem := _stem(name)].append(number)
        if stem in _STANDS_FOR_FOLDER and (own := _stem(folder.rpartition("/")[2])) != stem:
            table[own].append(number)
    return table


def _stem(name: str) -> str:
    """Of a name with a space or a bracket in it, only what follows that."""
    stem = _plain(name.partition(".")[0])
    return stem if stem.isascii() and stem.isalnum() else _NOT_IN_NAME.split(stem)[-1]


def _plain(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")
