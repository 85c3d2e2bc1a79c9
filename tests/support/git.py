"""The real git, to set repositories up and to compare with."""

import os
import subprocess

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
