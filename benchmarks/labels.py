"""Reading labelled cases. docs/ranking.md describes the folders."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# Each suite, and the folder that holds its cases.
FOLDERS = {
    "subjects": "subjects",
    "upkeep": "upkeep",
    "fixes": "fixes",
    "search": "search",
    "changes": "changes",
    "questions": "questions",
    "reports": "cases",
}


class Label(NamedTuple):
    path: str
    start: int = 1
    end: int = 10**9

    @classmethod
    def parse(cls, text: str) -> "Label":
        lines = re.fullmatch(r"(.+):(\d+)-(\d+)", text)
        return cls(lines[1], int(lines[2]), int(lines[3])) if lines else cls(text)

    def __str__(self) -> str:
        return f"{self.path}:{self.start}-{self.end}"

    def is_in(self, path: str) -> bool:
        """A label starts at the repository, and a result at the folder that was indexed."""
        return f"/{self.path}".endswith(f"/{path}")


class Suite(NamedTuple):
    """The cases of one kind for one checkout."""

    name: str
    # Its address, which checkouts of one project share.
    project: str
    root: Path
    cases: list[tuple[str, list[Label]]]


def read_suites(labels: Path, corpus: Path) -> Iterator[Suite]:
    for repository in json.loads((labels / "repos.json").read_text()):
        for name, folder in FOLDERS.items():
            if (file := labels / folder / f"{repository['name']}.jsonl").exists():
                rows = map(json.loads, file.read_text().splitlines())
                cases = [(row["query"], list(map(Label.parse, row["relevant"]))) for row in rows]
                root = corpus / repository["name"] / (repository["root"] * (name == "search"))
                yield Suite(name, repository["url"], root.resolve(), cases)
