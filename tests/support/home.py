"""An empty home on any system, for the tests and the benchmarks."""

import os
from pathlib import Path

# Each could point a run at a real service, or at the user's own files.
PRIVATE = (
    *("ANTHROPIC_", "CLAUDE_", "VOYAGE_", "AWS_", "GOOGLE_", "AZURE_", "FOOTNOTE_", "PG"),
    *("HF_HOME", "HF_TOKEN", "HF_HUB_CACHE", "HF_XET_CACHE", "HF_ASSETS_CACHE", "HUGGING"),
    *("XDG_", "WIN_PD_OVERRIDE_", "CLOUDSDK_CONFIG", "CLOUD_ML_", "NETRC", "SEMBLE_CACHE"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_", "POETRY_", "WORKON_HOME", "PYENV_ROOT"),
    *("GOPATH", "GOMODCACHE", "CARGO_HOME"),
    *("GIT_", "NVIM", "VIMINIT", "TMUX", "VSCODE_"),
)


def home_variables(folder):
    """What makes `folder` the home of a process."""
    local, roaming = (str(Path(folder, "AppData", name)) for name in ("Local", "Roaming"))
    return {
        "HOME": str(folder),
        "USERPROFILE": str(folder),
        "LOCALAPPDATA": local,
        "APPDATA": roaming,
        # platformdirs asks Windows itself for these two, which no variable above changes.
        "WIN_PD_OVERRIDE_LOCAL_APPDATA": local,
        "WIN_PD_OVERRIDE_APPDATA": roaming,
        "GIT_CONFIG_NOSYSTEM": "1",
    }


def leave_home(folder):
    """From now on, this process and its children see `folder` and nothing of the user's."""
    for name in list(os.environ):
        if name.startswith(PRIVATE):
            del os.environ[name]
    os.environ.update(home_variables(folder))
