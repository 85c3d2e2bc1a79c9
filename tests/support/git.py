"""The real git, to set repositories up and to compare with."""

import os
import subprocess

from support.files import write
from support.programs import require


def git(folder, *arguments, stdin=b""):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    command = [require("git"), *identity, "-c", "protocol.file.allow=always", *map(str, arguments)]
    env = os.environ | {"PWD": str(folder)}  # As a shell sets it.
    result = subprocess.run(command, cwd=folder, env=env, input=stdin, capture_output=True)
    assert result.returncode in (0, 1), result.stderr
    return result.stdout


def commit_all(folder):
    """Makes it a repository if it is none, and tracks even what is ignored."""
    for command in (["init", "-b", "main"], ["add", "-f", "."], ["commit", "-m", "Change"]):
        git(folder, *command)
    return folder


def commit(folder, message, files=None):
    """Gives the hash. A file whose content is None is removed."""
    write(folder, {name: text for name, text in (files or {}).items() if text is not None})
    for name in (name for name, text in (files or {}).items() if text is None):
        (folder / name).unlink()
    for command in (["init", "-b", "main"], ["add", "-f", "."], ["commit", "-m", message]):
        git(folder, *command)
    return git(folder, "rev-parse", "HEAD").decode().strip()
