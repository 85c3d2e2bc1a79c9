"""Every test gets an empty home, and no key or endpoint that it did not set itself."""

import os
import tempfile
from pathlib import Path
from unittest import SkipTest

import pytest
from hypothesis import settings

from support.claude import Claude
from support.files import CAN_LINK
from support.home import home_variables, leave_home

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


def pytest_configure(config):
    """Imports, and fixtures that outlive a test, get a home of the whole run."""
    # Building the extension fetches packages, from wherever the user's own settings say.
    os.environ.setdefault("NPM_CONFIG_USERCONFIG", str(Path.home() / ".npmrc"))
    os.environ.setdefault("PIP_CONFIG_FILE", str(Path.home() / ".config" / "pip" / "pip.conf"))
    folder = tempfile.TemporaryDirectory(prefix="footnote-home-", ignore_cleanup_errors=True)
    config.add_cleanup(folder.cleanup)
    leave_home(folder.name)
    os.environ["HF_HUB_OFFLINE"] = "1"


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    for name, value in home_variables(folder).items():
        monkeypatch.setenv(name, value)
    return folder


@pytest.fixture(autouse=True)
def links(monkeypatch):
    """A test is skipped at the point where it needs a link that this system cannot make."""

    def refuse(*_, **__):
        # Unlike pytest's own, this one is caught where pytest tries to link its folders.
        raise SkipTest("Links cannot be made")

    if not CAN_LINK:
        monkeypatch.setattr(os, "symlink", refuse)


@pytest.fixture
def root(tmp_path):
    """An empty workspace folder."""
    folder = tmp_path.resolve() / "workspace"
    folder.mkdir()
    return folder


@pytest.fixture
def claude(monkeypatch):
    """A stand-in for Claude, which the environment points to."""
    with Claude() as stand_in:
        for name, value in stand_in.env.items():
            monkeypatch.setenv(name, value)
        yield stand_in
