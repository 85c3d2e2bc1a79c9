"""The one way to run git: it reads, and does nothing else that a repository could ask of it."""

import atexit
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from footnote.base.errors import FootnoteError

TIMEOUT_SECONDS = 10.0

# To see whether a submodule is edited, git would run in it, with that repository's filters.
_PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--submodule=short", "--ignore-submodules=dirty")
# The commands that may be run, each with the options that keep it from running a program.
_COMMANDS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("diff", "diff-index", "diff-tree", "log", "show"), _PLAIN_DIFF),
    **dict.fromkeys(("cat-file", "config", "for-each-ref", "ls-files", "ls-tree"), ()),
    **dict.fromkeys(("merge-base", "rev-list", "rev-parse"), ()),
    "status": ("--ignore-submodules=dirty", "--untracked-files=normal"),
    "blame": ("--no-textconv",),
    "grep": ("--no-textconv", "--no-recurse-submodules"),
}
# These pass the working tree's files through filters, which no option turns off.
_FILTERING = ("blame", "diff", "diff-index", "status")
_OVERRIDES = (
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "log.showSignature=false",
    "log.diffMerges=separate",
    *(f"gpg.{kind}program=" for kind in ("", "openpgp.", "ssh.", "x509.")),
    # It would write the index. So `diff --name-only` also lists a file that was only touched.
    "diff.autoRefreshIndex=false",
    "color.ui=false",
)
_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # For a git that is too old to know the one above.
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}
# Without one of these, macOS's /usr/bin/git only opens a dialog that offers to install it.
_APPLE_TOOLS = (
    "/Library/Developer/CommandLineTools/usr/bin/git",
    "/var/db/xcode_select_link",
    "/Applications/Xcode.app",
)

_workspaces: set[Path] = set()
_running: "set[subprocess.Popen[bytes]]" = set()


class GitError(FootnoteError):
    pass


class GitMissing(GitError):
    pass


class GitTimedOut(GitError):
    def __init__(self, seconds: float, output: bytes) -> None:
        # What it had written by then. Windows does not tell.
        self.output = output
        super().__init__(f"Git did not finish in {seconds:g} seconds.")


class GitFailed(GitError):
    def __init__(self, status: int, errors: bytes) -> None:
        self.status = status
        # Only its first line: later ones may quote a remote's address.
        self.said = errors.decode(errors="replace").partition("\n")[0].removeprefix("fatal: ")
        super().__init__(f"Git failed: {self.said.rstrip('.') or f'exit status {status}'}.")


class Entry(NamedTuple):
    """One value in git's configuration. A key's section and name are in lower case."""

    file: str
    key: str
    value: str


def distrust(workspace: Path) -> None:
    """No git is taken from this folder, even to read a repository that lies elsewhere."""
    _workspaces.add(Path(os.path.realpath(workspace)))


def run(
    folder: Path,
    command: str,
    *arguments: str,
    stdin: bytes = b"",
    timeout: float = TIMEOUT_SECONDS,
) -> bytes:
    """Its output. Put `--end-of-options` before a revision, and `--` before paths, from outside."""
    with start(folder, command, *arguments) as git:
        return _finish(git, stdin, timeout)


@contextmanager
def start(folder: Path, command: str, *arguments: str) -> Iterator["subprocess.Popen[bytes]"]:
    """For output that is read bit by bit. It has no time limit, and ends with the block."""
    overrides = [*_OVERRIDES, *(_no_filters(folder) if command in _FILTERING else ())]
    options = [part for override in overrides for part in ("-c", override)]
    with _process(folder, [*options, command, *_COMMANDS[command], *arguments]) as git:
        yield git


def read_config(top: Path) -> list[Entry]:
    """All that holds in this working tree, whoever owns it, weakest first. `top` may be a link."""
    return _entries(_ask_config(top, "--list", "--show-origin"), top)


def config_path(top: Path, key: str) -> str:
    """A value that is a path, with `~` and the like expanded as this git does it."""
    return os.fsdecode(_ask_config(top, "--path", "--get", key).removesuffix(b"\0"))


def _ask_config(top: Path, *arguments: str) -> bytes:
    with _process(top, ["--git-dir=.git", "config", "-z", *arguments]) as git:
        return _finish(git, b"", TIMEOUT_SECONDS)


def _entries(listing: bytes, folder: Path) -> list[Entry]:
    fields, entries = os.fsdecode(listing).split("\0"), []
    for origin, setting in zip(fields[::2], fields[1::2], strict=False):
        key, has_value, value = setting.partition("\n")
        file = os.path.join(folder, origin[5:]) if origin.startswith("file:") else ""
        entries.append(Entry(file, key, value if has_value else "true"))
    return entries


def _no_filters(folder: Path) -> Iterator[str]:
    for entry in _entries(run(folder, "config", "-z", "--list", "--show-origin"), folder):
        if entry.key.startswith("filter."):
            if "=" in entry.key:
                raise GitError(f"Git is not run in {folder}: a filter there cannot be turned off.")
            yield f"{entry.key}="


def _finish(git: "subprocess.Popen[bytes]", stdin: bytes, timeout: float) -> bytes:
    try:
        output, errors = git.communicate(stdin, timeout)
    except subprocess.TimeoutExpired as late:
        raise GitTimedOut(timeout, late.output or b"") from None
    if git.returncode:
        raise GitFailed(git.returncode, errors)
    return output


@contextmanager
def _process(folder: Path, arguments: Sequence[str]) -> Iterator["subprocess.Popen[bytes]"]:
    projects = _projects(folder)
    path = [entry for entry in os.get_exec_path() if _is_outside(entry, projects)]
    # Others, such as the GIT_DIR that a hook is given, would point git at another repository.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith("GIT_CONFIG_")
    }
    try:
        git = subprocess.Popen(
            [_program(path, projects), "--no-pager", *arguments],
            cwd=folder,
            # Git knows from PWD that a folder was reached through a link.
            env=inherited | _VARIABLES | {"PATH": os.pathsep.join(path), "PWD": str(folder)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        raise GitError(f"Cannot run git in {folder}: {error.strerror}.") from None
    with git:
        _running.add(git)
        try:
            yield git
        finally:
            git.kill()
            _running.discard(git)


@atexit.register
def _stop_all() -> None:
    """A long walk in the background would outlive the program that wanted it."""
    for git in list(_running):
        git.kill()


def _program(path: Sequence[str], projects: set[Path]) -> str:
    for entry in path:
        program = os.path.join(entry, "git.exe" if os.name == "nt" else "git")
        is_apples = sys.platform == "darwin" and program == "/usr/bin/git"
        if is_apples and not any(map(os.path.exists, _APPLE_TOOLS)):
            continue
        is_program = os.path.isfile(program) and os.access(program, os.X_OK)
        if is_program and _is_outside(program, projects):
            return program
    raise GitMissing("Git is not installed, or is not on the PATH.")


def _projects(folder: Path) -> set[Path]:
    """Where a program may have come with the code. The home folder and those above are not such."""
    real, home = Path(os.path.realpath(folder)), Path(os.path.realpath(os.path.expanduser("~")))
    tops = (parent for parent in real.parents if os.path.lexists(parent / ".git"))
    found = {real, *tops, *_workspaces}
    with suppress(OSError):  # The current folder may have been removed.
        found.add(Path.cwd())
    return {project for project in found - {home, *home.parents} if project.name}


def _is_outside(location: str, projects: set[Path]) -> bool:
    if not os.path.isabs(location):
        return False
    real = Path(os.path.realpath(location))
    return projects.isdisjoint((real, *real.parents))
