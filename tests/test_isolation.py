"""No test or benchmark reaches the user's own data."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from platformdirs.macos import MacOS

from footnote.base.settings import config_file
from footnote.base.storage import cache_folder, data_folder
from support.programs import footnote_json

PROJECT = Path(__file__).parents[1]
ON_IMPORT = data_folder()


@pytest.fixture(scope="session")
def in_a_wide_fixture():
    return data_folder()


def test_every_folder_is_in_an_empty_home(home, root, in_a_wide_fixture):
    from huggingface_hub.constants import HF_HUB_CACHE

    in_a_child = Path(footnote_json("status", cwd=root)["disk"]["dataFolder"])
    for folder in (cache_folder(), data_folder(), config_file(), Path.home(), in_a_child):
        assert folder.is_relative_to(home)
    # These are settled before, or apart from, any one test.
    for folder in (ON_IMPORT, in_a_wide_fixture, Path(HF_HUB_CACHE)):
        assert "footnote-home-" in str(folder) or folder.is_relative_to(home.parent)


@pytest.mark.skipif(os.name == "nt", reason="macOS's folders are POSIX paths")
def test_the_folders_of_macos_are_there_too(home):
    folders = MacOS()
    for folder in (folders.user_cache_path, folders.user_data_path, folders.user_config_path):
        assert folder.is_relative_to(home)


def test_a_run_leaves_the_users_folders_alone(tmp_path):
    user = tmp_path / "user"
    user.mkdir()
    names = "HOME USERPROFILE APPDATA LOCALAPPDATA WIN_PD_OVERRIDE_LOCAL_APPDATA HF_HOME"
    names += " HF_HUB_CACHE XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME"
    test = f"{__file__}::{test_every_folder_is_in_an_empty_home.__name__}"
    options = "-p", "no:cacheprovider", "--basetemp", tmp_path / "run"
    result = subprocess.run(
        [sys.executable, "-m", "pytest", *options, test],
        env=os.environ | dict.fromkeys(names.split(), str(user)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout
    assert not list(user.iterdir())


def test_no_home_is_made_by_hand():
    """An environment with HOME alone leaves its process in the real profile on Windows."""
    sets_home = re.compile(r"""["'](HOME|USERPROFILE)["']\]? ?[:=]|[( ]HOME=""")
    files = [*PROJECT.glob("tests/**/*.py"), *PROJECT.glob("benchmarks/**/*.py")]
    found = {file.name for file in files if sets_home.search(file.read_text(encoding="utf-8"))}
    assert found == {"home.py"}, "Use support.home.home_variables."
