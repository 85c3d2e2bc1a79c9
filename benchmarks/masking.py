"""Measure the gate: the forms and generated passwords that it masks, and what else it changes.

    python benchmarks/masking.py [--forms FILE] [--peer DETECT_SECRETS] [--show] [REPOSITORY ...]

Run it with another installation's Python to measure that one.
"""

import argparse
import base64
import fnmatch
import json
import random
import re
import string
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from footnote.base.text import decode
from footnote.evidence.gate import mask
from footnote.workspace.builtin import CREDENTIAL_GLOBS

FORMS = Path(__file__).with_name("masking-forms.txt")
# The examples of docs/privacy.md, with the signs that each cannot hold unescaped.
DOCUMENTED = [
    ("a.py", 'password = "§"', ""),
    ("a.json", '{"client_secret": "§"}', ""),
    ("a.php", "define('DB_PASSWORD', '§');", ""),
    ("a.yml", "password: §", ""),
    ("a.sh", "export DB_PASSWORD=§", ""),
    ("a.xml", "<password>§</password>", ""),
    ("a.py", 'url = "postgres://app:§@db"', "#?"),
    ("a.cs", 'Open("Server=db;Password=§;");', ""),
    ("a.py", 'get("https://example.com/?api_key=§")', "#&"),
    ("a.sh", "curl -u app:§ https://example.com", ""),
    ("a.sh", "mysql -p§ app", ""),
    ("a.py", 'get(url, auth=("app", "§"))', ""),
    ("a.java", 'getConnection(url, "app", "§");', ""),
    ("a.py", "parser.add_argument('--password', default='§')", ""),
    ("a.yml", "kind: Secret\ndata:\n  db: §", ""),
]
# These are never indexed.
KEY_FILES = re.compile("|".join(map(fnmatch.translate, CREDENTIAL_GLOBS.split())))
WORDS = "otter maple winter falcon harbor dragon coffee monkey sunshine pepper tiger rocket"


def generated(chance: random.Random, without: str = "") -> str:
    """As password managers, `openssl rand` and web frameworks make them."""
    letters, length = string.ascii_letters + string.digits, chance.choice([12, 16, 20, 24, 32, 40])
    if (kind := chance.randrange(6)) == 0:
        return base64.b64encode(chance.randbytes(length)).decode()
    if kind == 1:
        return chance.randbytes(length).hex()
    alphabet = [
        letters,
        letters + "-_",
        letters + "!@#$%^&*",
        string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)",
    ][kind - 2]
    return "".join(chance.choices([each for each in alphabet if each not in without], k=length))


def human(chance: random.Random) -> str:
    first, second = chance.sample(WORDS.split(), 2)
    number = chance.randrange(10, 2030)
    leet = (first + second).title().translate(str.maketrans("oea", "034"))
    styles = [f"{first}{number}", f"{first.title()}{number}!", f"{first}-{second}-{number}", leet]
    return chance.choice([*styles, f"{first.title()}{second.title()}{number}", f"{first}_{number}"])


def is_hidden(secret: str, form: str, path: str) -> bool:
    """No five characters of it in a row are left."""
    masked = mask(form.replace("§", secret) + "\n", path)
    pieces = (secret[start : start + 5] for start in range(len(secret) - 4))
    return not any(piece in masked and piece not in form for piece in pieces)


def score_forms(file: Path, peer: str | None, show: bool) -> None:
    """Each line is a path and a form, in which § is the secret and ¶ ends a line."""
    chance = random.Random(1)
    forms = [line.replace("¶", "\n").split(" ", 1) for line in file.read_text("utf-8").splitlines()]
    for make in (generated, human):
        cases = [(make(chance), form, path) for path, form in forms]
        missed = [case for case in cases if not is_hidden(*case)]
        print(f"{make.__name__}: {len(cases) - len(missed)} of {len(cases)} forms masked")
        if peer:
            print(f"  detect-secrets flags {flagged_by(peer, cases)}")
        if show:
            print(*missed, sep="\n")


def flagged_by(peer: str, cases: list[tuple[str, str, str]]) -> int:
    """Any finding in a form's file counts."""
    with tempfile.TemporaryDirectory() as folder:
        for number, (secret, form, path) in enumerate(cases):
            file = Path(folder, str(number), path)
            file.parent.mkdir(parents=True)
            file.write_text(form.replace("§", secret) + "\n", "utf-8")
        command = [peer, "scan", "--all-files", "--no-verify"]
        return len(json.loads(subprocess.check_output(command, cwd=folder))["results"])


def score_passwords(show: bool, each: int = 2000) -> None:
    chance = random.Random(2)
    for path, form, without in DOCUMENTED:
        secrets = [generated(chance, without) for _ in range(each)]
        missed = [secret for secret in secrets if not is_hidden(secret, form, path)]
        print(f"{1 - len(missed) / each:8.2%}  {form!r}", *missed[: 6 * show])


def texts(repositories: list[Path]) -> Iterator[tuple[str, str]]:
    for repository in repositories:
        for file in sorted(repository.rglob("*")):
            is_key_file = KEY_FILES.match(file.name)
            is_text = file.is_file() and ".git" not in file.parts and not is_key_file
            if is_text and file.stat().st_size < 1 << 20:
                data = file.read_bytes()
                if b"\0" not in data:
                    yield file.relative_to(repository.parent).as_posix(), decode(data)


def score_corpus(repositories: list[Path], show: bool) -> None:
    lines, changed, credentials, seconds = 0, 0, 0, 0.0
    for path, text in texts(repositories):
        began = time.process_time()
        masked = mask(text, path)
        seconds += time.process_time() - began
        lines += text.count("\n")
        pairs = zip(text.split("\n"), masked.split("\n"), strict=True) if masked != text else ()
        for old, new in pairs:
            changed += old != new
            credentials += old != new and "[masked]" in new
            if show and old != new:
                print(f"{path}: {old.strip()[:160]}\n    {new.strip()[:160]}")
    print(f"{changed} of {lines} lines changed: {changed / lines * 1e6:.0f} in a million")
    print(f"{credentials} of them hold a mask: {credentials / lines * 1e6:.0f} in a million")
    print(f"{seconds:.2f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="*", type=Path)
    parser.add_argument("--forms", type=Path, default=FORMS)
    parser.add_argument("--peer", help="the detect-secrets program")
    parser.add_argument("--show", action="store_true", help="list the misses and changed lines")
    arguments = parser.parse_args()
    if arguments.repositories:
        score_corpus(arguments.repositories, arguments.show)
    else:
        score_forms(arguments.forms, arguments.peer, arguments.show)
        score_passwords(arguments.show)


if __name__ == "__main__":
    main()
