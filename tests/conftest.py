"""Every test gets an empty home, and no key or endpoint that it did not set itself."""

import os

import pytest
from hypothesis import settings

from support.claude import Claude
from support.programs import is_provider_variable

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if is_provider_variable(name) or name.startswith("GIT_"):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return folder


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
