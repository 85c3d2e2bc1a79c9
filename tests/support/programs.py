"""Finding and running the programs that tests drive."""

import json
import os
import shutil
import subprocess
import sysconfig

import pytest

FOOTNOTE = shutil.which("footnote", path=sysconfig.get_path("scripts"))


def is_provider_variable(name):
    """It could point a run at a real service, or at the user's own folders."""
    providers = "ANTHROPIC_", "CLAUDE_", "VOYAGE_", "AWS_", "GOOGLE_", "AZURE_"
    return name.startswith((*providers, "FOOTNOTE_", "XDG_"))


def require(program):
    """The program's path. Without it the test is skipped, except in CI, where it fails."""
    if path := shutil.which(program):
        return path
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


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
