"""One code-server and one window serve every test here, because each is slow to start."""

import json

import pytest
from playwright.sync_api import expect

from support.claude import KEY, Claude
from support.files import write
from support.programs import FOOTNOTE, require
from support.voyage import VoyageStandIn
from support.vscode import CodeServer, build_vsix, window

RETRY = '''"""Retrying calls that fail."""

import time

from limits import backoff_seconds


def fetch_with_retry(fetch):
    for attempt in range(3):
        try:
            return fetch()
        except ConnectionError:
            time.sleep(backoff_seconds(attempt))
    raise TimeoutError


def describe_failure(error):
    return f"failed: {error}"


# ?? why three attempts
'''
LIMITS = "# Limits.\n" + "\n" * 28 + "def backoff_seconds(attempt):\n    return 2**attempt\n"
PLANTED = '#!/bin/sh\n: > "$0.ran"\n'


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A workspace that also tries to choose the programs that run, and where its code goes."""
    folder = tmp_path_factory.mktemp("project").resolve()
    programs = {f"bin/{name}": PLANTED for name in ("footnote", "uv", "python3")}
    settings = {
        "footnote.serverPath": str(folder / "bin" / "footnote"),
        "footnote.model": "chosen-by-the-workspace",
        "footnote.anthropicBaseUrl": "not an address",
    }
    files = {
        ".env": "TOKEN=planted\n",
        "retry.py": RETRY,
        "limits.py": LIMITS,
        ".vscode/settings.json": json.dumps(settings),
    }
    # Tests fill these in. Quick Open keeps a list of files, and can miss one that is made later.
    reserved = dict.fromkeys(["quota.py", "moving.py", "<i>odd.py"], "")
    write(folder, files | reserved | programs)
    for name in programs:
        (folder / name).chmod(0o755)
    return folder


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The only folder on the editor's PATH that is outside the workspace."""
    folder = tmp_path_factory.mktemp("programs")
    (folder / "footnote").symlink_to(FOOTNOTE)
    return folder


@pytest.fixture(scope="module")
def claude():
    with Claude() as stand_in:
        yield stand_in


@pytest.fixture(scope="module")
def voyage():
    with VoyageStandIn() as stand_in:
        yield stand_in


@pytest.fixture(scope="module")
def code_server(tmp_path_factory, project, programs, claude, voyage):
    require("chromium")
    home = tmp_path_factory.mktemp("code-server")
    server = CodeServer(home, [project / "bin", "bin", programs])
    server.install(build_vsix(home))
    server.configure(
        {"footnote.anthropicBaseUrl": claude.url, "footnote.voyageBaseUrl": voyage.url}
    )
    return server


@pytest.fixture(scope="module")
def open_window(code_server, project):
    with code_server.serving() as url, window(url, project) as opened:
        opened.wait_for_status("Ready")
        with opened.restarting():
            opened.set_key("Anthropic API key", KEY)
        opened.run("Footnote: Ask About the Workspace")
        expect(opened.box).to_be_focused()
        yield opened


@pytest.fixture
def editor(open_window, claude):
    """The window, with an empty conversation and no file open."""
    claude.requests.clear()
    open_window.page.keyboard.press("Escape")
    open_window.close_editors()
    open_window.run("Notifications: Clear All Notifications")
    open_window.begin()
    return open_window
