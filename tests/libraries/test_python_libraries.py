import pytest

from footnote.base.errors import FootnoteError
from footnote.base.uris import to_path
from support.engine import open_engine, search
from support.files import write
from support.git import git
from support.libraries import about, make_environment, of_libraries, pip_install, tool

GAP = "\n" * 8
KIT = {
    "kit/__init__.py": "from .client import Client as Client\nfrom kit.retry import *\n",
    "kit/client.py": f"from ._base import Base\n{GAP}class Client(Base):\n    pass\n",
    "kit/_base.py": f"class Base:\n    def send(self):\n        return 1\n{GAP}def idle(): pass\n",
    "kit/retry.py": "def backoff(count):\n    return 2 ** count\n",
}
APP = """\
from kit import Client, backoff
from own import helper

class Mine(Client):
    def run(self):
        return self.send(), backoff(1), helper()
"""
PACKAGE = "Acme-Kit 2.2.1"
BACKOFF = PACKAGE, "kit/retry.py", "backoff"


@pytest.fixture
def site(root):
    write(root, {"app.py": APP, "own.py": "def helper(): pass\n"})
    pip_install(site := make_environment(root / ".venv"), *PACKAGE.split(), KIT)
    return site


def test_a_selection_brings_what_it_uses_after_the_workspaces_own(root, site):
    with open_engine(root) as engine:
        found = about(engine, root / "app.py")
        assert all(hit.path in ("app.py", "own.py") for hit in search(engine, "backoff"))
    assert of_libraries(found) == {
        BACKOFF,
        (PACKAGE, "kit/client.py", "Client"),
        (PACKAGE, "kit/_base.py", "Base.send"),
    }
    paths = [passage.path for passage in found.passages]
    assert paths[:2] == ["app.py", "own.py"]
    passage = found.passages[paths.index("kit/retry.py")]
    assert to_path(passage.uri) == site / "kit/retry.py"
    assert passage.shown()["origin"] == "dependency"
    assert passage.label == f"kit/retry.py:1-2 ({PACKAGE})"


def test_many_small_definitions_of_the_workspace_leave_room_for_a_librarys(root, site):
    names = [f"own{number}" for number in range(20)]
    write(root, {f"{name}.py": "def go(): pass\n" for name in names})
    calls = ", ".join(f"{name}.go()" for name in names)
    write(root, {"b.py": f"import kit, {', '.join(names)}\n{calls}, kit.backoff(1)\n"})
    with open_engine(root) as engine:
        assert of_libraries(about(engine, root / "b.py")) == {BACKOFF}


def test_an_upgrade_is_seen_at_once(root, site):
    with open_engine(root) as engine:
        about(engine, root / "app.py")
        for file in (info := next(site.glob("*.dist-info"))).iterdir():
            file.unlink()
        info.rmdir()
        pip_install(site, "Acme-Kit", "3.0", KIT | {"kit/retry.py": "def backoff(): return 33\n"})
        passage = next(p for p in about(engine, root / "app.py").passages if p.symbol == "backoff")
    assert (passage.origin.package, passage.text) == ("Acme-Kit 3.0", "def backoff(): return 33")


def test_a_library_that_is_not_installed_is_said_not_to_be(root, site):
    write(root, {"b.py": "import os, gone, unused\n\ndef f():\n    return gone.go(os.sep)\n"})
    with open_engine(root) as engine:
        notices = [
            *about(engine, root / "b.py").notices,
            *tool(engine, "definition", name="gone.go").notices,
        ]
        with pytest.raises(FootnoteError, match="not installed"):
            tool(engine, "grep", pattern="go", paths=["gone"])
    assert [
        notice.partition(" not installed")[0] for notice in notices if "not installed" in notice
    ] == ["gone, unused are", "gone is"]


def test_a_selection_inside_a_library_is_known_as_one(root, site):
    with open_engine(root) as engine:
        found = about(engine, site / "kit/client.py")
    assert found.passages[0].origin.package == PACKAGE
    assert (PACKAGE, "kit/_base.py", "Base") in of_libraries(found)


@pytest.mark.parametrize(
    "question",
    [
        "How long does `backoff` wait?",
        "What does kit.retry.backoff do?",
        "What is kit's backoff for?",
        'Traceback (most recent call last):\n  File "C:\\v\\Lib\\site-packages\\kit\\retry.py", '
        "line 40, in backoff\n    return 2 ** count\nOverflowError",
    ],
)
def test_a_question_reaches_what_it_names(root, site, question):
    with open_engine(root) as engine:
        assert BACKOFF in of_libraries(about(engine, None, question))


def test_the_tools_reach_a_library_that_they_are_pointed_at(root, site):
    with open_engine(root) as engine:
        for name, path in ("kit.backoff", None), ("backoff", "kit"), ("backoff", "app.py"):
            (passage,) = tool(engine, "definition", name=name, path=path).passages
            assert passage.text == KIT["kit/retry.py"].strip()
        file = site / "kit/retry.py"
        for path in passage.path, passage.name, str(file), file.relative_to(root).as_posix():
            assert tool(engine, "read", path=path).passages[0].text == passage.text
        for path in "kit", "acme-kit", "kit/*.py", "kit/retry.py":
            assert (
                tool(engine, "grep", pattern=r"\*\*", paths=[path]).passages[0].uri == passage.uri
            )
        assert not tool(engine, "grep", pattern=r"\*\*").passages
        assert "retry.py" in tool(engine, "files", pattern="kit").notes[0]
        with pytest.raises(FootnoteError, match=f"1.0 is not installed. There is {PACKAGE}"):
            tool(engine, "read", path="kit@1.0/retry.py")


def test_a_qualified_name_leaves_out_the_workspaces_namesakes(root, site):
    with open_engine(write(root, {"b.py": "def backoff(): pass\n"})) as engine:
        found = [tool(engine, "definition", name=name) for name in ("kit.backoff", "backoff")]
    assert [[p.path for p in each.passages] for each in found] == [["kit/retry.py"], ["b.py"]]


def test_the_setting_turns_it_off(root, site):
    with open_engine(root, dependencies=False) as engine:
        assert not of_libraries(about(engine, root / "app.py", "What does kit.backoff do?"))
        assert not of_libraries(tool(engine, "definition", name="kit.backoff"))
        assert "library" not in str(engine.tools())
        with pytest.raises(FootnoteError):
            tool(engine, "read", path="kit/retry.py")


def test_distributions_that_share_a_folder_are_told_apart(root, site):
    pip_install(site, "cloud-a", "1.0", {"cloud/a/__init__.py": "def one(): pass\n"})
    pip_install(site, "cloud-b", "2.0", {"cloud/b.py": "def two(): pass\n"})
    write(root, {"b.py": "from cloud import a, b\n\ndef f():\n    return a.one(), b.two()\n"})
    with open_engine(root) as engine:
        packages = {
            (package, name) for package, _, name in of_libraries(about(engine, root / "b.py"))
        }
    assert packages == {("cloud-a 1.0", "one"), ("cloud-b 2.0", "two")}


def test_compiled_code_is_given_by_its_stub_or_said_to_be_missing(root, site):
    files = {"fast/__init__.py": "from ._c import pack\n", "fast/__init__.pyi": "def pack(): ...\n"}
    pip_install(site, "fast", "1.0", files)
    pip_install(site, "bare", "2.0", {"bare.cpython-311.so": "\0"})
    write(root, {"b.py": "import bare, fast\nfast.pack(bare.load())\n"})
    with open_engine(root) as engine:
        found = about(engine, root / "b.py")
    assert of_libraries(found) == {("fast 1.0", "fast/__init__.pyi", "pack")}
    assert found.notices[0].startswith("Some source of bare 2.0 is not here: it is compiled")


def test_the_standard_library_is_the_environments_even_where_git_ignores_it(root, tmp_path):
    python = write(tmp_path / "pyenv", {".gitignore": "/lib\n"})
    git(python, "init")
    write(python, {"lib/python3.11/os.py": "", "lib/python3.11/shlex.py": "def quote(): pass\n"})
    make_environment(root / "any-name", python / "bin")
    write(root, {"a.py": "import shlex\nshlex.quote()\n", "pyproject.toml": ""})
    with open_engine(root) as engine:
        found = about(engine, root / "a.py")
        assert of_libraries(found) == {("python 3.11", "shlex.py", "quote")}
        assert engine.document(found.passages[1].uri).text == "def quote(): pass\n"


@pytest.mark.parametrize("way", ["VIRTUAL_ENV", "CONDA_PREFIX", "environment.yml", ".project"])
def test_an_environment_may_lie_elsewhere(root, tmp_path, monkeypatch, way):
    folder = tmp_path / "envs/shop"
    pip_install(make_environment(folder), *PACKAGE.split(), KIT)
    write(root, {"app.py": APP, "environment.yml": "name: shop\n"})
    if way.isupper():
        monkeypatch.setenv(way, str(folder))
    elif way == ".project":
        monkeypatch.setenv("WORKON_HOME", str(folder.parent))
        write(folder, {way: str(root)})
    else:
        (folder / "pyvenv.cfg").unlink()
        (folder / "conda-meta").mkdir()
        write(folder.home(), {".conda/environments.txt": f"{folder}\n"})
    with open_engine(root) as engine:
        assert BACKOFF in of_libraries(about(engine, root / "app.py"))


@pytest.mark.parametrize("is_declared", [True, False])
@pytest.mark.parametrize("has_finder", [True, False])
def test_an_editable_install_is_followed_to_that_project_alone(
    root, tmp_path, is_declared, has_finder
):
    name = "acme-kit" if is_declared else "private"
    source = write(write(tmp_path / "kit", {"pyproject.toml": f'name = "{name}"\n'}) / "src", KIT)
    mapping = f"MAPPING: dict[str, str] = {{'kit': {(source / 'kit').as_posix()!r}}}\n"
    pointer = {"__editable___kit_finder.py": mapping} if has_finder else {"kit.pth": str(source)}
    pip_install(make_environment(root / ".venv"), *PACKAGE.split(), pointer)
    with open_engine(write(root, {"app.py": APP})) as engine:
        assert (BACKOFF in of_libraries(about(engine, root / "app.py"))) == is_declared
        trace = f'  File "{source / "kit/retry.py"}", line 2, in backoff'
        assert (BACKOFF in of_libraries(about(engine, None, trace))) == is_declared
