"""One code-server and one window serve every test here, because each is slow to start."""

import json
import os
from pathlib import Path
from unittest.mock import patch

import pytest

from support.claude import KEY, Claude
from support.files import write
from support.home import leave_home
from support.programs import FOOTNOTE, require
from support.shop import make_shop
from support.voyage import VoyageStandIn
from support.vscode import CodeServer, build_vsix, window

PLANTED = '#!/bin/sh\n: > "$0.ran"\n'


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.xdist_group("vscode"))


@pytest.fixture(scope="package")
def project(tmp_path_factory):
    """A workspace that also tries to choose the programs that run, and what is sent where."""
    parent = tmp_path_factory.mktemp("project").resolve()
    # No test has begun, so git would still see the user's home.
    with patch.dict(os.environ):
        leave_home(parent)
        folder = make_shop(parent / "shop")
    programs = {f"bin/{name}": PLANTED for name in ("footnote", "uv", "python3", "git")}
    settings = {
        "footnote.serverPath": str(folder / "bin" / "footnote"),
        "footnote.model": "chosen-by-the-workspace",
        "footnote.anthropicBaseUrl": "not an address",
        "footnote.provider": "not a provider",
        "footnote.include": ["generated/"],
    }
    write(folder, programs | {".vscode/settings.json": json.dumps(settings)})
    for name in programs:
        (folder / name).chmod(0o755)
    return folder


@pytest.fixture(scope="package")
def programs(tmp_path_factory):
    """The only folder on the editor's PATH that is outside the workspace."""
    folder = tmp_path_factory.mktemp("programs")
    (folder / "footnote").symlink_to(FOOTNOTE)
    (folder / "git").symlink_to(require("git"))
    return folder


@pytest.fixture(scope="package")
def stand_in():
    with Claude() as claude:
        yield claude


@pytest.fixture
def claude(stand_in):
    stand_in.forget()
    return stand_in


@pytest.fixture(scope="package")
def voyage():
    with VoyageStandIn() as stand_in:
        yield stand_in


@pytest.fixture(scope="package")
def code_server(tmp_path_factory, project, programs, stand_in, voyage):
    require("chromium")
    home = tmp_path_factory.mktemp("code-server")
    env = {"ANTHROPIC_BASE_URL": stand_in.url, "VOYAGE_BASE_URL": voyage.url, "SHELL": "/bin/sh"}
    server = CodeServer(home, [project / "bin", "bin", programs], env)
    server.install(build_vsix(home))
    return server


@pytest.fixture(scope="package")
def open_window(code_server, project):
    """As on a first run, which offers to set the key."""
    with code_server.serving() as url, window(url, project) as opened:
        opened.toast("needs an API key").get_by_role("button", name="Set an API Key").click()
        with opened.restarting():
            opened.enter_key("Anthropic API key", KEY)
        yield opened


@pytest.fixture
def editor(open_window, project, claude):
    if open_window.query != f"folder={project}":
        open_window.load(f"folder={project}")
    open_window.reset()
    return open_window
