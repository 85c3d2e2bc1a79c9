"""Make labelled cases from commit messages, for fit.py.

    python benchmarks/mine.py OUT [--mirror 'DIR/{owner}+{name}'] [--leave-out LABELS CORPUS]

Each project in projects.json is checked out some way back in its history. A commit from before
then describes code that is there, as a search does. A later one describes what is wrong with it,
and with the test that it adds it reads like a bug report. Earlier ones that change only docs or
configuration, and don't say so, stand for the questions that code does not answer.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from footnote.index.roles import Role, role_of
from footnote.languages import language_of
from footnote.syntax.parse import outline
from labels import Label, read_suites

# On each side of the checkout.
COMMITS = 1200
CASES = 200
# A larger commit does more than its message says.
MOST_LINES = 200
MOST_LABELS = 5
MOST_FILES = 3
LEAST_WORDS = 4
# A shorter line is the same in many places.
SHORTEST_LINE = 14
REPORT_LINES = 40

_NOISE = re.compile(
    r"(?im)^[\w-]+-by:.*|^(pr-url|refs?|fixes|closes):.*|https?://\S+|\S+@\S+|\(?(gh-|#)\d+\)?"
    r"|\A(fix|feat|perf|refactor|chore)(\(.*?\))?!?:"
)
_CHORE = re.compile(
    r"(?i)\b(typos?|lint\w*|bump|revert|merge|release|whitespace|clippy|mypy|flake8|pep ?8|ruff"
    r"|pre-commit|rubocop|prettier|spelling|clean ?up|review|wip|style|cosmetic|annotations?)\b"
)
_NAMES_ITS_KIND = {
    Role.TEST: re.compile(r"(?i)\b(test|spec)s?\b"),
    Role.DOCS: re.compile(r"(?i)\b(docs?|document\w*|readme)\b"),
}
_NOT_CODE = (Role.DOCS, Role.CONFIG)


@dataclass
class Commit:
    message: str
    # By path: each line of the diff, with its mark.
    diffs: dict[str, list[str]] = field(default_factory=dict)

    def lines(self, role: Role, marks: str) -> list[str]:
        diffs = (diff for path, diff in self.diffs.items() if role_of(path) == role)
        return [line[1:] for diff in diffs for line in diff if line[0] in marks]


def git(directory: Path, *arguments: str, **env: str) -> str:
    command = ["git", f"--git-dir={directory}", *arguments]
    done = subprocess.run(command, capture_output=True, env=os.environ | env, check=False)
    if done.returncode and not done.stdout and arguments[0] != "checkout-index":
        raise SystemExit(done.stderr.decode(errors="replace"))
    return done.stdout.decode(errors="replace")


def commits(directory: Path, revisions: str) -> Iterator[Commit]:
    options = "--no-merges", "--no-renames", "--diff-filter=M", "-U1", "--format=%x00%x01%B%x00%x02"
    log = git(directory, "log", f"-{COMMITS}", *options, revisions)
    for entry in log.split("\0\1")[1:]:
        message, _, patch = entry.partition("\0\2")
        commit = Commit(message.strip())
        for diff in patch.split("\ndiff --git ")[1:]:
            if found := re.search(r"^\+\+\+ b/(.*)\n", diff, re.MULTILINE):
                commit.diffs[found[1]] = list(filter(None, diff[found.end() :].split("\n")))
        yield commit


def distinctive_lines(root: Path) -> dict[tuple[str, str], Label]:
    """The definition around each line that files of one name hold only once. Folders move."""
    places: dict[tuple[str, str], Label] = {}
    counts: Counter[tuple[str, str]] = Counter()
    for file in sorted(root.rglob("*")):
        path = file.relative_to(root).as_posix()
        if role_of(path) not in (Role.SOURCE, Role.TEST, *_NOT_CODE) or not file.is_file():
            continue
        text = file.read_text(errors="replace")
        parsed, lines = outline(text, language_of(path)), text.split("\n")
        for chunk in parsed.chunks:
            own = parsed.definitions[chunk.definition] if chunk.definition >= 0 else None
            unit = own if own and own.kind == "function" else chunk
            for number in range(chunk.start, min(chunk.end, len(lines)) + 1):
                # The rest of a file's opening is imports, which change along with anything.
                if not own and chunk.start == 1 and not parsed.enclosing(number, number):
                    continue
                if len(line := lines[number - 1].strip()) >= SHORTEST_LINE:
                    places[file.name, line] = Label(path, unit.start, unit.end)
                    counts[file.name, line] += 1
    return {key: label for key, label in places.items() if counts[key] == 1}


def case_of(
    commit: Commit, places: dict[tuple[str, str], Label], suite: str
) -> dict[str, object] | None:
    is_later = suite == "fixes"
    subject, _, body = _NOISE.sub("", commit.message).strip().partition("\n")
    if len(subject.split()) < LEAST_WORDS or _CHORE.search(subject):
        return None
    role = Role.SOURCE
    if not commit.lines(role, "+-"):
        named = (role for role, words in _NAMES_ITS_KIND.items() if words.search(subject))
        role = next(named, role)
    if suite == "upkeep":
        if role != Role.SOURCE or commit.lines(role, "+-"):
            return None
        role = max(_NOT_CODE, key=lambda other: len(commit.lines(other, "+")))
    if len(commit.lines(role, "+-")) > MOST_LINES or (is_later and role != Role.SOURCE):
        return None
    labels: set[Label] = set()
    for path, diff in commit.diffs.items():
        for hunk in "\n".join(diff).split("\n@@") if role_of(path) == role else ():
            # The lines beside an insertion place it, when the checkout does not have it yet.
            for marks in ("-", " ") if is_later else ("+",):
                lines = (line[1:].strip() for line in hunk.split("\n") if line[:1] == marks)
                if found := [
                    places[k] for line in lines if (k := (Path(path).name, line)) in places
                ]:
                    labels.update(found[:1] if marks == " " else found)
                    break
    if not 0 < len(labels) <= MOST_LABELS or len({label.path for label in labels}) > MOST_FILES:
        return None
    query = subject.strip()
    if is_later:
        # A test's own name says what is wrong more plainly than a reporter can.
        test = [line for line in commit.lines(Role.TEST, "+") if "test" not in line.lower()]
        if not (test or body.strip()):
            return None
        code = "\n".join(["```", *test[:REPORT_LINES], "```"]) if test else ""
        query = f"{query}\n{body.strip()}\n\n{code}".strip()
    return {"query": query, "relevant": sorted(map(str, labels))}


class LeftOut:
    """The commits behind the cases that are kept for checking."""

    def __init__(self, folders: list[list[Path]]) -> None:
        self._subjects: dict[str, list[set[str]]] = defaultdict(list)
        self._fixed: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for labels, corpus in folders:
            for suite in read_suites(labels, corpus):
                for query, wanted in suite.cases:
                    if suite.name == "changes":
                        self._subjects[suite.project].append(_words(query))
                    for path, start, end in wanted if suite.name == "reports" else ():
                        lines = (suite.root / path).read_text().split("\n")[start - 1 : end]
                        self._fixed[suite.project] |= {(Path(path).name, n.strip()) for n in lines}

    def holds(self, project: str, commit: Commit) -> bool:
        """A report's fix is not named, so any commit that comes near its lines is left out."""
        words = _words(commit.message.partition("\n\n")[0])
        return any(subject <= words for subject in self._subjects[project]) or any(
            (Path(path).name, text) in self._fixed[project]
            for path, diff in commit.diffs.items()
            for line in diff
            if (text := line[1:].strip())
        )


def _words(text: str) -> set[str]:
    return set(re.findall("[a-z]+", text.lower()))


def mine(url: str, revision: str, directory: Path, out: Path, left_out: LeftOut) -> dict[str, str]:
    name = url.removesuffix(".git").rpartition("/")[2].lower()
    line = git(directory, "rev-list", "--first-parent", revision).split()
    back = min(len(line) * 2 // 5, COMMITS // 2)
    root = out / "corpus" / name
    root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": f"{scratch}/index", "GIT_WORK_TREE": str(root)}
        git(directory, "read-tree", line[back], **env)
        git(directory, "checkout-index", "--all", "--force", **env)
    places = distinctive_lines(root)
    earlier, later = (
        [commit for commit in commits(directory, revisions) if not left_out.holds(url, commit)]
        for revisions in (line[back], f"{line[back]}..{revision}")
    )
    for suite, kept in ("subjects", earlier), ("upkeep", earlier), ("fixes", later):
        found = (case_of(commit, places, suite) for commit in kept)
        cases = list({case["query"]: case for case in found if case}.values())
        # Those nearest the checkout fit it best.
        cases = cases[-CASES:] if suite == "fixes" else cases[:CASES]
        (out / suite).mkdir(exist_ok=True)
        (out / suite / f"{name}.jsonl").write_text("".join(f"{json.dumps(c)}\n" for c in cases))
        print(name, suite, len(cases), flush=True)
    return {"name": name, "url": url, "revision": line[back], "root": ""}


def main() -> None:
    parser = argparse.ArgumentParser(description="Make labelled cases from commit messages.")
    parser.add_argument("out", type=Path)
    parser.add_argument("--mirror", help="local git directories, as a path with {owner} and {name}")
    parser.add_argument(
        "--leave-out", nargs=2, type=Path, action="append", default=[], metavar=("LABELS", "CORPUS")
    )
    arguments = parser.parse_args()
    out, left_out = arguments.out.resolve(), LeftOut(arguments.leave_out)
    repositories = []
    for url, revision in json.loads(Path(__file__).with_name("projects.json").read_text()).items():
        owner, name = url.removesuffix(".git").split("/")[-2:]
        directory = Path((arguments.mirror or f"{out}/git/{name}").format(owner=owner, name=name))
        if not (arguments.mirror or directory.exists()):
            subprocess.run(["git", "clone", "--bare", url, directory], check=True)
        repositories.append(mine(url, revision, directory, out, left_out))
    (out / "repos.json").write_text(json.dumps(repositories, indent=1))


if __name__ == "__main__":
    main()
