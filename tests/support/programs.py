"""Finding and running the programs that tests drive."""

import json
import os
import shutil
import subprocess
import sysconfig

import pytest

FOOTNOTE = shutil.which("footnote", path=sysconfig.get_path("scripts"))


def lacking(what):
    """Skips the test, except in CI, where it fails."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def require(program):
    """The program's path."""
    return shutil.which(program) or lacking(program)


def footnote(*arguments, cwd, env=None, stdin=""):
    return subprocess.run(
        [FOOTNOTE, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )


def footnote_json(*arguments, cwd, env=None):
    result = footnote(*arguments, "--json", cwd=cwd, env=env)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)
