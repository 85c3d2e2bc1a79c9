"""Which Python environment a project uses, and the folders that it imports from."""

import base64
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

import platformdirs

from footnote.languages.libraries import Library, configured, is_plain, names_in, real, text_of

SITES = ("site-packages", "dist-packages")
_USUAL = (".venv", "venv", "env", ".env", ".conda", ".pixi/envs/default")
_PROJECT = ("pyproject.toml", "setup.py", "requirements.txt", "Pipfile", "environment.yml", ".git")


def environment_of(folders: Sequence[Path]) -> Path | None:
    """`folders` lead outwards. The project's own comes before the one that is active."""
    return next((real(each) for each in _candidates(folders) if _is_environment(each)), None)


def _candidates(folders: Sequence[Path]) -> Iterator[Path]:
    active = [Path(p) for v in ("VIRTUAL_ENV", "CONDA_PREFIX") if (p := os.environ.get(v))]
    for folder in takewhile(lambda each: each != real(Path.home()), folders):
        names = names_in(folder)
        yield from (each for each in active if each.parent == folder)
        yield from [folder] * ("pyvenv.cfg" in names or "conda-meta" in names)
        yield from (folder / name for name in _USUAL if name.partition("/")[0] in names)
        if any(name in names for name in _PROJECT):
            yield from (folder / name for name in names[:200])
            yield from _kept_elsewhere(folder)
        if ".git" in names:
            break
    yield from active


def _kept_elsewhere(project: Path) -> Iterator[Path]:
    """By uv, Poetry, Pipenv, virtualenvwrapper, pyenv and conda."""
    if named := os.environ.get("UV_PROJECT_ENVIRONMENT"):
        yield project / named
    digest = hashlib.sha256(os.fsencode(os.path.normcase(project))).digest()
    mark = f"-{base64.urlsafe_b64encode(digest).decode()[:8]}-py"
    cache = os.environ.get("POETRY_CACHE_DIR") or platformdirs.user_cache_dir("pypoetry", False)
    poetry = Path(os.environ.get("POETRY_VIRTUALENVS_PATH") or Path(cache, "virtualenvs"))
    yield from (poetry / name for name in reversed(names_in(poetry)) if mark in name)
    for default in (".virtualenvs", ".local/share/virtualenvs"):
        store = configured("WORKON_HOME", default)
        kept = (store / name for name in names_in(store))
        yield from (each for each in kept if text_of(each / ".project").strip() == str(project))
    if is_plain(version := text_of(project / ".python-version").strip()):
        yield configured("PYENV_ROOT", ".pyenv") / "versions" / version
    described = text_of(project / "environment.yml") or text_of(project / "environment.yaml")
    if name := re.search(r"(?m)^name: *[\"']?([\w.-]+)", described):
        known = map(Path, text_of(Path.home() / ".conda/environments.txt").splitlines())
        yield from (each for each in known if each.name == name[1])


def _is_environment(folder: Path) -> bool:
    return any(os.path.exists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))


def search_path(environment: Path) -> tuple[Library | None, list[Path]]:
    """Its standard library, and the folders of its other libraries."""
    config = dict(re.findall(r"(?m)^([\w-]+) *= *(.*\S)", text_of(environment / "pyvenv.cfg")))
    own = [each / SITES[0] for each in _runtimes(environment)]
    sites = [site for site in own if os.path.isdir(site)]
    prefixes = [environment, real(environment / "bin/python").parent.parent]
    if home := config.get("home"):
        prefixes[1:1] = [Path(home).parent, Path(home)]
    wanted = {site.parent.name.lower() for site in sites}
    runtimes = (each for p in prefixes for each in _runtimes(p) if each.name.lower() in wanted)
    standard = next(filter(None, (standard_library(real(each)) for each in runtimes)), None)
    if standard and config.get("include-system-site-packages") == "true":
        sites += standard.folder / SITES[0], standard.folder.parent / "python3" / SITES[1]
    return standard, list(dict.fromkeys(site for site in map(real, sites) if site.name in SITES))


def _runtimes(prefix: Path) -> list[Path]:
    names = [name for name in names_in(prefix / "lib") if name.startswith(("python", "pypy"))]
    return [*(prefix / "lib" / name for name in names), prefix / "Lib"]


def standard_library(folder: Path) -> Library | None:
    named = re.fullmatch(r"(?:python|pypy)(\d\.\d+)t?|[Ll]ib", folder.name)
    if not named or not os.path.isfile(folder / "os.py"):
        return None
    return Library("python", named[1] or "3", folder, has_prefix=False, is_standard=True)
