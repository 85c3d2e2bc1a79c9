import asyncio
import os

import pytest

from footnote.base.errors import FootnoteError
from footnote.engine import Question
from support.engine import open_engine
from support.files import write
from support.git import commit, git

PRICE = "def price(order):\n" + "".join(f"    step{n}(order)\n" for n in range(12))
FILES = {
    "shop.py": PRICE + "    return order.net\n",
    "cart.py": "from shop import price\n\n\ndef checkout(order):\n    return price(order)\n",
    "tests/test_shop.py": "from shop import price\n\n\ndef test_it():\n    assert price(1)\n",
    **{f"{name}.py": f"{name} = 1\n" for name in ("staged", "edited", "unsaved", "gone", "same")},
}


def changes(root, base="", unsaved=None, **settings):
    with open_engine(root, **settings) as engine:
        for path, text in (unsaved or {}).items():
            engine.set_buffer((root / path).as_uri(), text)
        return asyncio.run(engine.context(Question("Qqq?", diff=base)))


def changed(found):
    return {p.path: p.text for p in found.passages if p.shown()["origin"] == "change"}


@pytest.fixture
def branch(root):
    commit(root, "Start", FILES)
    git(root, "switch", "-c", "tax")
    commit(root, "Add the tax", {"shop.py": PRICE + "    return order.net + order.tax\n"})
    git(root, "switch", "main")
    commit(root, "Elsewhere", {"later.py": "later = 1\n"})
    git(root, "switch", "tax")
    return root


def test_everything_since_the_branch_left(branch):
    write(branch, {"staged.py": "staged = 2\n"})
    git(branch, "add", ".")
    write(
        branch, {"edited.py": "edited = 2\n", "untracked.py": "new = 1\n", "same.py": "same = 1\n"}
    )
    (branch / "gone.py").unlink()
    found = changes(branch, unsaved={"unsaved.py": "unsaved = 2\n", "never.py": "never = 1\n"})
    assert changed(found) == {
        "shop.py": PRICE + "    return order.net + order.tax",
        **{f"{name}.py": f"{name} = 2" for name in ("staged", "edited", "unsaved")},
        "untracked.py": "new = 1",
        "never.py": "never = 1",
    }
    old = {p.path: (p.start_line, p.text) for p in found.passages if p.origin.opens == "text"}
    assert old["shop.py"] == (14, "    return order.net")
    assert old["gone.py"] == (1, "gone = 1")
    assert old[""][1] == "Add the tax"
    reasons = {p.path: p.reason for p in found.passages}
    assert "calls price" in reasons["cart.py"]
    assert "tests price" in reasons["tests/test_shop.py"]
    assert "gone.py: deleted" in found.notes[0]
    assert "later.py" not in found.notes[0]
    assert not found.notices


def test_a_base(branch):
    write(branch, {"edited.py": "edited = 2\n"})
    assert set(changed(changes(branch, "HEAD"))) == {"edited.py"}
    assert set(changed(changes(branch, "main"))) == {"edited.py", "shop.py"}
    for base in ("nowhere", "--output=x", "HEAD:shop.py", ":/Start", "HEAD^{/Start}", "a\nb"):
        with pytest.raises(FootnoteError, match="has no branch, tag or commit named"):
            changes(branch, base)


def test_the_default_branch_is_the_remotes(branch, tmp_path):
    git(branch, "branch", "-m", "main", "release")
    git(branch, "switch", "release")
    git(tmp_path, "clone", branch, "clone")
    clone = tmp_path.resolve() / "clone"
    with pytest.raises(FootnoteError, match="Nothing has changed since release"):
        changes(clone)
    commit(clone, "Not pushed", {"edited.py": "edited = 2\n"})
    assert set(changed(changes(clone))) == {"edited.py"}
    write(branch, {"staged.py": "staged = 2\n"})
    assert "No default branch was found" in changes(branch).notices[0]


def test_a_large_diff_gives_a_summary_and_what_fits(branch):
    texts = {f"m{n}.py": "".join(f"value_{n}_{i} = {i}\n" for i in range(400)) for n in range(20)}
    found = changes(write(branch, texts))
    assert sum(len(p.text) for p in found.passages) + sum(map(len, found.notes)) <= 32_000
    assert all(f"{name}: added, +400 -0" in found.notes[0] for name in texts)
    assert len(changed(found)) > 10
    assert "too large to send whole" in found.notices[-1]


def test_many_small_changes_are_all_sent(root):
    commit(root, "Start", {f"m{n}.py": f"v{n} = 1\n" for n in range(30)})
    found = changes(write(root, {f"m{n}.py": f"v{n} = 2\n" for n in range(30)}))
    assert (len(changed(found)), found.notices) == (30, ())


def test_what_has_no_lines_to_show_is_named(branch):
    write(branch, {"logo.png": b"\0\1", "uv.lock": "pins\n", "moved/same.py": "same = 1\n"})
    (branch / "same.py").unlink()
    commit(write(branch / "inner", {"i.py": "i = 1\n"}), "Inner")
    if os.name != "nt":
        (branch / "link.py").symlink_to("shop.py")
    found = changes(branch, "HEAD")
    assert not changed(found)
    for row in ("logo.png: added (", "lock files", "renamed from same.py", "another repository"):
        assert row in found.notes[0]


def test_odd_states(branch, tmp_path):
    fresh = write(tmp_path.resolve() / "fresh", {"a.py": "a = 1\n"})
    with pytest.raises(FootnoteError, match="is not in a git repository"):
        changes(fresh)
    git(fresh, "init")
    assert changed(changes(fresh)) == {"a.py": "a = 1"}

    git(tmp_path, "clone", "--depth=1", "--no-single-branch", branch.as_uri(), "shallow")
    with pytest.raises(FootnoteError, match="shallow clone: run `git fetch --unshallow`"):
        changes(tmp_path.resolve() / "shallow", "origin/main")

    git(branch, "switch", "main")
    commit(branch, "Clash", {"shop.py": PRICE + "    return order.gross\n"})
    git(branch, "rebase", "main", "tax")
    found = changes(branch)
    assert "<<<<<<<" in changed(found)["shop.py"]
    assert "A rebase is in progress" in found.notices[0]


def test_a_subfolder_sees_only_its_own(branch):
    write(branch, {"tests/test_new.py": "new = 1\n"})
    found = changes(branch / "tests")
    assert set(changed(found)) == {"test_new.py"}
    assert found.notices == ("Changed files that are outside the workspace are left out: 1.",)


def test_a_folder_of_clones_gives_the_changes_of_each(root):
    for name in ("one", "two"):
        commit(root / name, "Start", {"a.py": "a = 1\n"})
        write(root / name, {"a.py": f"a = '{name}'\n"})
    assert changed(changes(root)) == {"one/a.py": "a = 'one'", "two/a.py": "a = 'two'"}


def test_what_still_calls_a_function_that_is_gone(branch):
    found = changes(write(branch, {"shop.py": PRICE.replace("price", "cost")}))
    reasons = {passage.path: passage.reason for passage in found.passages}
    assert "names price, which the changes remove" in reasons["cart.py"]
