import os
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from footnote.base.errors import FootnoteError
from footnote.workspace.rules import Rules, outside_exclusion
from footnote.workspace.scan import scan
from support.files import write
from support.git import commit_all, git


def counted(root, *include):
    """What a scan finds, having checked that asking about each file gives the same verdict."""
    found = set(scan(Rules(root, include), max_files=10_000).files)
    rules = Rules(root, include)
    assert found == {path for path in files_in(root) if not rules.exclusion(path)}
    return {path for path in found if not path.endswith("ignore")}


def files_in(root):
    paths = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    return [path.as_posix() for path in paths if ".git" not in path.parts]


def check_against_git(root):
    paths = {path for path in files_in(root) if not path.endswith("ignore")}
    listing = b"".join(b"./" + os.fsencode(path) + b"\0" for path in paths)
    ignored = git(root, "check-ignore", "--no-index", "--stdin", "-z", stdin=listing)
    expected = paths - {path[2:] for path in os.fsdecode(ignored).split("\0")}
    assert counted(root) == expected
    return expected


def empty(*paths):
    return dict.fromkeys(paths, "")


@pytest.fixture
def repository(root):
    git(root, "init")
    return root


NAMES = st.sampled_from(["a", "b", "ab", "aba", "B", "a.c", "b.c", "é", "a b", "!a", "#a", "[a]"])
PIECES = ["a", "b", "B", ".c", "é", "*", "*", "?", "[ab]", "[!a]", "[a-c]", "[[:upper:]]", "["]
PIECES += ["\\!", "\\#", "\\[", "\\ ", " "]
SEGMENTS = st.one_of(
    NAMES,
    st.sampled_from(["*", "**", "***", "*.c"]),
    # Git before 2.52 reads "a**/b" against its own manual.
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=5)
    .map("".join)
    .filter(lambda segment: "**" not in segment),
)
LINES = st.tuples(
    st.sampled_from(["", "", "!"]),
    st.sampled_from(["", "", "/"]),
    st.lists(SEGMENTS, min_size=1, max_size=3).map("/".join),
    st.sampled_from(["", "", "", "/", " ", "\\", "\r"]),
).map("".join)
IGNORE_FILES = st.dictionaries(
    st.sampled_from(
        [".gitignore", "a/.gitignore", "a/b/.gitignore", ".git/info/exclude", "global"]
    ),
    st.lists(LINES, min_size=1, max_size=6).map("\n".join),
    min_size=1,
)


@settings(
    max_examples=int(os.environ.get("IGNORE_EXAMPLES", "150")),
    suppress_health_check=list(HealthCheck),
)
@given(
    paths=st.lists(st.lists(NAMES, min_size=1, max_size=4).map("/".join), min_size=5, max_size=25),
    ignore_files=IGNORE_FILES,
    ignore_case=st.booleans(),
    start=st.sampled_from(["", "", "a", "a/b"]),
)
def test_generated_rules_agree_with_git(tmp_path_factory, paths, ignore_files, ignore_case, start):
    root = tmp_path_factory.mktemp("tree")
    config = f"[core]\nignorecase = {ignore_case}\nexcludesFile = {root.as_posix()}/global\n"
    write(root, {".git/HEAD": "ref: refs/heads/main\n", ".git/config": config, **ignore_files})
    write(root, empty(".git/objects/keep", ".git/refs/keep", "a/b/a.c"))
    for path in paths:
        location = root / path
        if not location.exists() and not any(map(os.path.isfile, location.parents)):
            write(root, empty(path))
    check_against_git(root / start)


def test_negation_anchoring_and_nesting(repository):
    write(repository, {".gitignore": "p/*\n!p/app\n/Library/\n*.log", "src/.gitignore": "!k.log"})
    kept = {"p/app/a.py", "src/Library/a.cs", "src/k.log"}
    write(repository, empty(*kept, "p/other/a.py", "Library/a.cs", "k.log", "src/a.log"))
    assert check_against_git(repository) == kept
    assert Rules(repository).exclusion("Library/a.cs").rule == "`/Library/` in .gitignore, line 3"


@pytest.mark.parametrize("name", [".gitignore", ".footnoteignore"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ignore_files_as_people_save_them(root, name, encoding):
    write(root, {name: "first.py  \r\n\r\n# é\r\nlast/".encode(encoding)})
    write(root, empty("first.py", "last/a.py", "kept.py"))
    assert counted(root) == {"kept.py"}


def test_other_tools_files_and_a_gitignore_above_the_repository_do_not_count(repository):
    write(repository.parent, {".gitignore": "*.py"})
    write(repository, {".ignore": "*", ".dockerignore": "*", ".npmignore": "*", "a.py": ""})
    assert check_against_git(repository) == {"a.py"}


def test_a_worktree_uses_the_shared_exclude_file(repository):
    write(repository, {".git/info/exclude": "private.py\n", "a.py": ""})
    git(repository, "add", ".")
    git(repository, "commit", "-m", "First")
    git(repository, "worktree", "add", "../second")
    assert check_against_git(write(repository.parent / "second", empty("private.py"))) == {"a.py"}


def test_a_submodule_has_its_own_rules(repository):
    library = write(repository.parent / "library", empty("a.py"))
    for command in (["init"], ["add", "."], ["commit", "-m", "First"]):
        git(library, *command)
    git(repository, "submodule", "add", library, "sub")
    write(repository, {".gitignore": "outer.py", ".git/modules/sub/info/exclude": "inner.py"})
    write(repository, empty("sub/outer.py", "sub/inner.py", "inner.py"))
    assert check_against_git(repository / "sub") == {"a.py", "outer.py"}
    # From outside, a file that either repository ignores is left out.
    assert counted(repository) == {".gitmodules", "inner.py", "sub/a.py"}


@pytest.mark.parametrize(
    "files",
    [
        {".config/git/ignore": "b.py"},
        {".gitconfig": "[core]\n\texcludesFile = ~/mine", "mine": "b.py"},
        {".gitconfig": '\ufeff[Core]\r\nexcludesfile = "~/my own"\r\n', "my own": "b.py"},
        {".gitconfig": "[include]\npath = x", "x": "[core]\nexcludesfile = ~/y", "y": "b.py"},
        {
            ".gitconfig": '[includeIf "gitdir:workspace/"]\npath = x\n'
            '[includeIf "gitdir:elsewhere/"]\npath = z',
            "x": "[core]\nexcludesfile = ~/y",
            "y": "b.py",
            "z": "[core]\nexcludesfile = ~/none",
        },
    ],
)
def test_the_global_ignore_file(repository, home, files):
    write(home, files)
    assert check_against_git(write(repository, empty("a.py", "b.py"))) == {"a.py"}


@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("hasconfig:remote.*.url:https://git.example/job/**", True),
        ("hasconfig:remote.*.url:https://git.example/play/**", False),
        ("onbranch:main", True),
        ("onbranch:release/", False),
        ("gitdir:~/job/", True),
        ("gitdir/i:~/JOB/", True),
        ("gitdir:~/play/", False),
    ],
)
def test_conditional_config(root, home, monkeypatch, condition, holds, has_git):
    commit_all(write(root, empty("a.py", "b.py")))
    git(root, "config", "remote.origin.url", "https://git.example/job/app.git")
    config = f'[core]\nexcludesFile = ~/none\n[includeIf "{condition}"]\npath = x\n'
    write(home, {".gitconfig": config, "x": "[core]\nexcludesFile = ~/y", "y": "b.py"})
    (home / "job").symlink_to(root.parent)
    expected = check_against_git(home / "job/workspace")
    assert expected == ({"a.py"} if holds else {"a.py", "b.py"})
    if not has_git:
        monkeypatch.setenv("PATH", "")
    assert counted(home / "job/workspace") == expected
    if "JOB" not in condition:  # A command knows only where it really is.
        assert counted(root) == expected


@pytest.mark.skipif(os.name == "nt", reason="The wrapper is a shell script")
def test_a_system_config_that_only_git_knows_of(repository, home, monkeypatch):
    wrapper = f'#!/bin/sh\nGIT_CONFIG_SYSTEM={home}/etc exec {shutil.which("git")} "$@"\n'
    write(home, {"bin/git": wrapper, "etc": "[core]\nexcludesFile = ~/y", "y": "b.py"})
    (home / "bin/git").chmod(0o755)
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=os.pathsep)
    monkeypatch.delenv("GIT_CONFIG_NOSYSTEM")
    assert check_against_git(write(repository, empty("a.py", "b.py"))) == {"a.py"}
    assert str(home / "etc") in Rules(repository).outer_files()


def test_each_nested_repository_has_its_own_config(repository, home):
    for name in "abc":
        git(write(repository / name, empty("x.py")), "init")
    git(repository / "b", "config", "core.excludesFile", write(home, {"y": "x.py"}) / "y")
    assert counted(repository) == {"a/x.py", "c/x.py"}


@pytest.mark.parametrize("is_repository", [True, False])
def test_a_footnoteignore_reaches_into_the_repositories_below_it(root, is_repository):
    write(root, {".footnoteignore": "customers/\n/kit/src/b.py\nmounted/"})
    for name in ("customers/acme", "kit", "../elsewhere", *["."] * is_repository):
        git(write(root / name, empty("src/a.py", "src/b.py")), "init")
    (root / "mounted").symlink_to("../elsewhere")
    for start in ("customers/acme", "customers/acme/src", "mounted"):
        assert counted(root / start, "**") == set()
    assert counted(root / "kit") == {"src/a.py"}
    assert outside_exclusion(root / "customers/acme/src/a.py")


def test_another_worktree_is_not_indexed(root):
    main = commit_all(write(root / "main", {"a.py": "", ".gitignore": "b.py"}))
    for place in (".claude/worktrees/one", "../beside", "../beside/inner"):
        git(main, "worktree", "add", place)
    assert counted(main) == counted(root / "beside") == {"a.py"}
    assert counted(main / ".claude/worktrees/one") == {"a.py"}
    assert counted(root) == {"main/a.py"}
    assert Rules(main).exclusion(".claude/worktrees/one/a.py").may_be_asked_about
    assert not Rules(main).exclusion(".claude/worktrees/one/b.py").may_be_asked_about
    assert counted(main.rename(root / "moved")) == {"a.py"}


def test_the_worktrees_of_a_bare_repository_are_indexed(root):
    git(root, "clone", "--bare", commit_all(write(root.parent / "source", empty("a.py"))), ".bare")
    git(write(root, {".git": "gitdir: ./.bare"}), "worktree", "add", "main")
    assert "main/a.py" in counted(root)


EXCLUDED = """
    gen/a.py gen/deep/b.py gen/.env gen/credentials.json api.pb.go prod.tfvars private/a.py
    node_modules/kit/a.js node_modules/other/a.js py3/pyvenv.cfg py3/a.py clone/a.py clone/b.py
"""


@pytest.mark.parametrize(
    ("include", "expected"),
    [
        ("gen/", "gen/a.py gen/deep/b.py"),
        ("gen/**", "gen/a.py gen/deep/b.py"),
        ("gen !gen/deep/", "gen/a.py"),
        ("./gen/deep/b.py", "gen/deep/b.py"),
        ("**/a.py", "gen/a.py clone/a.py"),
        ("*.go *.tfvars", "api.pb.go prod.tfvars"),
        ("gen/*.json", ""),
        ("gen/.env", "gen/.env"),
        ("node_modules/kit/", "node_modules/kit/a.js"),
        ("py3/a.py", "py3/a.py"),
        ("clone/", "clone/a.py"),
        ("private/ private/a.py", ""),
    ],
)
def test_include_lifts_what_it_names_and_no_more(repository, include, expected):
    write(repository, {".gitignore": "gen/\n*.pb.go\nclone/", ".footnoteignore": "private"})
    write(repository, empty(*EXCLUDED.split()) | {"clone/.gitignore": "b.py"})
    git(repository / "clone", "init")
    assert counted(repository, *include.split()) == set(expected.split())


def test_footnoteignore_only_subtracts(root):
    write(root, {".gitignore": "secret.py", "sub/.footnoteignore": "c.py"})
    write(root, {".footnoteignore": "!secret.py\n!.env\n*.md\n!README.md"})
    write(root, empty("secret.py", ".env", "a.md", "README.md", "sub/c.py", "c.py"))
    assert counted(root) == {"README.md", "c.py"}


def test_a_footnoteignore_that_cannot_be_read_excludes_its_folder(root):
    # PowerShell's `>>` adds UTF-16 to a file in any encoding.
    write(root, {"a/.footnoteignore": b"x.py\n" + "y.py".encode("utf-16-le")})
    write(root, empty("a/y.py", "b/y.py", "c.py"))
    (root / "b/.footnoteignore").symlink_to("missing")
    assert counted(root) == {"c.py"}
    assert Rules(root).exclusion("a/y.py").rule == "a/.footnoteignore, which cannot be read as text"


def test_a_damaged_git_file_stops_nothing(root):
    assert counted(write(root, {"sub/.git": bytes(40), "sub/a.py": ""})) == {"sub/a.py"}


def test_a_pattern_full_of_stars_does_not_hang(root):
    write(root, {".gitignore": "*a" * 30 + "*b\n" + "**/a/" * 12 + "b"})
    write(root, empty("a" * 200, "a/" * 50 + "c"))
    assert len(counted(root)) == 2


BUILT_IN = """
    .env .env.local api/prod.env .ENV id_rsa certs/server.key a.PEM .aws/credentials .npmrc .netrc
    .kube/config .docker/config.json config/secrets.yml credentials.json terraform.tfstate
    id_ed25519_work .ssh/config node_modules/a/b.js py3/pyvenv.cfg py3/bin/tool.py
    conda/conda-meta/history conda/a.py vendor/modules.txt vendor/a/b.go x/site-packages/a.py
    yarn.lock package-lock.json go.sum a.min.js a.js.map .hg/hgrc .a.py.swp a.py~ #a.py# a.py.orig
    terraform.tfstate.1767225600.backup .ipynb_checkpoints/a-checkpoint.ipynb id_rsa.old a.py.old
    server.key.2026-01-02 secrets.old.yml credentials(1).json secrets_BACKUP_123.yml .npmrc.save
    .aws.bak/config .ssh-old/work prod.tfvars.1 kubeconfig/prod.yaml kubeconfig/dev .secrets/db
    i18n/credentials.json lang/go/secrets.yml templates/app/secrets.yml chart/secrets.yaml
""".split()  # noqa: SIM905
SOURCE = """
    secrets.py credentials.go src/env/a.py env.py build/a.py dist/a.js target/a.rs lib/vendor/a.js
    venv/__init__.py keys.ts password.rb .env.example environment.ts lock.rs source.map.ts
    config.json credentials/provider.py docs/secrets.md .github/workflows/ci.yml id_rsa_parser.py
    pkg/kubeconfig/load.go range-min.js chart/Chart.yaml chart/templates/secrets.yaml backup/a.py
    chart/templates/db/secrets.yaml locales/en/credentials.json src/i18n/pt-BR/secrets.json
    .github/workflows/secrets.yml roles/db/tasks/secrets.yml schemas/credentials.json old_api.py
    crypto.pem/parse.go com.acme.backup/A.java secrets_old.py id_rsa_2.py credentials.new.ts
    CHANGES.old
""".split()  # noqa: SIM905


def test_the_built_in_list_leaves_real_source(root):
    assert counted(write(root, empty(*BUILT_IN, *SOURCE))) == set(SOURCE)


def test_copies_as_file_managers_name_them(root):
    names = ["secrets copy 2.yml", "secrets - Copy (2).yml", "Copy of secrets.yml", "id_rsa (1)"]
    assert counted(write(root, empty(*names, "notes copy.md"))) == {"notes copy.md"}


def test_a_project_that_is_its_own_virtual_environment_keeps_its_source(root):
    write(root, empty("pyvenv.cfg", "bin/activate", "lib/a.py", "app.py"))
    assert counted(root) == {"app.py"}


def test_only_dependencies_may_still_be_asked_about(root):
    write(root, {".gitignore": "node_modules\npy3\nout", ".footnoteignore": "private"})
    rules = Rules(write(root, empty("py3/pyvenv.cfg")))
    for path in ("node_modules/a/b.js", "node_modules/a/b.min.js", "py3/lib/a.py"):
        assert rules.exclusion(path).may_be_asked_about
    for path in ("node_modules/a/.env", "node_modules/private/a.js", "out/a.js"):
        assert not rules.exclusion(path).may_be_asked_about


def test_a_credential_folder_is_excluded_even_as_the_root(root):
    assert counted(write(root / ".ssh", empty("config", "work"))) == set()
    assert counted(write(root / ".aws", empty("credentials", "sso/cache/a.json"))) == set()


def test_a_file_outside_any_workspace_is_judged_by_its_surroundings(repository, home):
    write(repository, {".gitignore": "ignored.py", ".env": ""})
    loose = write(repository.parent / "loose", {".gitignore": "b.py", ".footnoteignore": "c.py"})
    (loose / "notes.txt").symlink_to(repository / ".env")
    assert outside_exclusion(loose / "a.py") is None
    assert outside_exclusion(loose / "site-packages/a.py").may_be_asked_about
    for path in ("b.py", "c.py", "notes.txt", repository / "ignored.py", home / ".aws/credentials"):
        assert not outside_exclusion(loose / path).may_be_asked_about


def test_a_scan_follows_no_link(root):
    write(root.parent, empty("outside/a.py", "workspace/b.py"))
    links = {"cycle": ".", "out": "../outside", "c.py": "b.py", "broken": "nowhere"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    (root.parent / "door").symlink_to(root)
    for start in (root, root.parent / "door"):
        found = scan(Rules(start), max_files=10)
        assert (set(found.files), found.skipped) == ({"b.py"}, dict.fromkeys(links, "a link"))
    assert not scan(Rules(root), "out/a.py", max_files=10).files


def test_a_scan_of_one_path(root):
    rules = Rules(write(root, {".gitignore": "out", "a/b.py": "12345", "out/c.py": "", "d.py": ""}))
    assert scan(rules, "a/b.py", max_files=9).files["a/b.py"][1] == 5
    assert set(scan(rules, "a", max_files=9).files) == {"a/b.py"}
    assert scan(rules, "out", max_files=9).excluded["out"].rule == "`out` in .gitignore, line 1"
    assert not scan(rules, "out/c.py", max_files=9).excluded
    gone = scan(rules, "gone/e.py", max_files=9)
    assert not gone.files and not gone.skipped


def test_well_known_binary_files_are_skipped_unopened(root):
    rules = Rules(write(root, empty("logo.PNG", "main.ts")))
    for under in ("", "logo.PNG"):
        assert scan(rules, under, max_files=1).skipped == {"logo.PNG": "binary"}


def test_a_folder_that_takes_anothers_name_brings_its_own_rules(root):
    rules = Rules(write(root, {"a/x.py": "", "b/x.py": "", "b/.gitignore": "x.py"}))
    assert not rules.exclusion("a/x.py")
    (root / "a").rename(root / "old")
    (root / "b").rename(root / "a")
    assert set(scan(rules, "a", max_files=9).files) == {"a/.gitignore"}
    assert rules.exclusion("a/x.py")


def test_too_many_files_are_refused_by_naming_the_setting(root):
    with pytest.raises(FootnoteError, match="maxWorkspaceFiles"):
        scan(Rules(write(root, empty("a", "b", "c"))), max_files=2)
