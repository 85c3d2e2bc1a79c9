"""Frames, attachments, several places and diagnostics, as they reach the context."""

import asyncio
import base64
import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from footnote.base.errors import FootnoteError
from footnote.engine import Attached, Diagnostic, Place, Question
from support.engine import open_engine
from support.files import write
from support.git import commit_all, git

FILLER = "".join(f"def filler_{n}():\n    return {n}\n\n\n" for n in range(4))
CART = f"def checkout(cart):\n    return total(cart.items)\n\n\n{FILLER}def total(items):\n"
CART += "    prices = [item.price for item in items]\n    return sum(prices) / len(prices)\n"
FILES = {
    "shop/cart.py": CART,
    "shop/views.py": "from shop.cart import checkout\n\n\ndef pay(me):\n    checkout(me.cart)\n",
    "reviews.py": "def review(product):\n    '''Review this product.'''\n    return 5\n",
}
TRACE = """Traceback (most recent call last):
  File "/srv/app/shop/views.py", line 5, in pay
    checkout(me.cart)
  File "/srv/app/shop/cart.py", line {}, in total
    return sum(prices) / len(prices)
ZeroDivisionError: division by zero
"""


@pytest.fixture
def ask(root):
    with open_engine(commit_all(write(root, FILES))) as engine:

        def ask(text, *attached, **more):
            asyncio.run(engine.reindex())
            attachments = [Attached("stdin", each) for each in attached]
            return asyncio.run(engine.context(Question(text, attachments=attachments, **more)))

        yield ask


def sent(found, name="stdin"):
    return "\n".join(passage.text for passage in found.passages if passage.path == name)


def symbols(found):
    return [passage.symbol for passage in found.passages if passage.symbol]


def diff(root, *options):
    return git(root, "diff", *options).decode()


def noise(count):
    return "".join(f"10:{n % 60:02} INFO served /items/{n} in {n % 90} ms\n" for n in range(count))


@pytest.mark.parametrize("line", [23, 2, 400])
@pytest.mark.parametrize("is_attached", [False, True])
def test_frames_bring_their_functions_and_show_their_lines(ask, line, is_attached):
    trace = TRACE.format(line)
    found = ask("why?", trace) if is_attached else ask(trace)
    assert symbols(found)[:2] == ["total", "pay"]
    assert "a frame is at line 23" in found.passages[is_attached].reason
    (row,) = (row for note in found.notes for row in note.split("\n") if "cart.py:23" in row)
    assert row.endswith("return sum(prices) / len(prices)")
    assert ("another version" in row) == (line != 23)


def test_a_frame_deep_in_a_long_function_brings_its_line_and_the_signature(ask, root):
    write(root, {"big.py": "def run():\n" + "".join(f"    step_{n}()\n" for n in range(3000))})
    text = sent(ask("what about big.py:2002?"), "big.py")
    assert "def run():" in text and "step_2000()" in text


def test_a_named_file_is_sent(ask):
    assert ask("what is views.py for?").passages[0].text == FILES["shop/views.py"].strip()


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_long_log_is_cut_to_its_errors_and_its_end(ask, end):
    chatter = "".join(f"10:00 ERROR cache miss {n}\n" for n in range(3000))
    log = f"{noise(9000)}{chatter}\x1b[31m{TRACE.format(23)}\x1b[0m{noise(9000)}the last line\n"
    found = ask("what went wrong?", log.replace("\n", end))
    assert TRACE.format(23) in sent(found) and sent(found).endswith("the last line")
    assert sent(found).count("cache miss") < 10
    assert symbols(found)[0] == "total"
    assert "of its 21,007 lines" in found.notices[0]
    lines = log.replace("\x1b[31m", "").replace("\x1b[0m", "").split("\n")
    for passage in (p for p in found.passages if p.path == "stdin"):
        assert passage.text.split("\n") == lines[passage.start_line - 1 : passage.end_line]


def test_a_long_log_keeps_the_line_that_the_question_points_at(ask):
    assert "/items/4711 " in sent(ask("why is /items/4711 slow?", noise(20_000)))


def test_one_endless_line_keeps_its_error(ask):
    found = ask("why?", f"{'tick ' * 99_000} fatal: the disk is full {'tock ' * 99_000}")
    assert "the disk is full" in sent(found) and "[…]" in found.notices[0]


def test_a_very_long_question_is_attached(ask):
    found = ask(f"Why?\n{noise(2000)}{TRACE.format(23)}{noise(2000)}Any idea?")
    assert found.question.startswith("Why?") and found.question.endswith("Any idea?")
    assert len(found.question) < 4000 and "ZeroDivisionError" in sent(found, "question")
    assert symbols(found)[0] == "total"


def test_more_than_ten_megabytes_is_refused():
    with pytest.raises(FootnoteError, match="10 MB"):
        Question("why?", attachments=[Attached("a", "x" * 6_000_000)] * 2)


@pytest.mark.parametrize("options", [[], ["--no-prefix"], ["--color=always"], ["-U0"], ["-R"]])
def test_a_diff_brings_the_functions_that_it_touches_and_no_other_code(ask, root, options):
    write(root, {"shop/cart.py": CART.replace("len(prices)", "max(1, len(prices))")})
    found = ask("review this", diff(root, *options))
    assert found.passages[0].path == "stdin" and "max(1, len(prices))" in sent(found)
    assert symbols(found) == ["total", "checkout"]


def test_a_large_diff_gives_some_of_each_file_and_says_what_is_cut(ask, root):
    write(root, {"a.py": FILLER * 500, "shop/cart.py": CART.replace("sum(", "fsum(")})
    git(root, "add", ".")
    found = ask("review this", diff(root, "--cached"))
    assert "fsum(" in sent(found) and "changes to a.py." in found.notices[0]


@pytest.mark.parametrize("options", [[], ["--no-prefix"], ["--word-diff"], ["--line-prefix=ci| "]])
def test_a_diff_of_an_excluded_file_is_withheld(ask, root, options):
    private = [".env", "clients/é list.csv", "made.py"]
    write(root, dict.fromkeys(private, "-- Zq7\n++ Zq7\nZq7\n"))
    git(root, "add", ".")
    write(root, {".footnoteignore": "clients/", ".gitignore": "made.py", "reviews.py": "x = 1\n"})
    text = diff(root, "HEAD", *options)
    for found in ask("review this", text), ask(f"review this:\n{text}"):
        everything = f"{found} {found.question}"
        assert "Zq7" not in everything and "clients" not in everything
        assert "Review this product" in everything
        assert ".env (credential files)" in found.notices[0]


def test_a_diff_is_masked_as_its_files_are(ask, root):
    body = [base64.b64encode(random.Random(n).randbytes(48)).decode() for n in range(20)]
    key = "\n".join(['KEY = """-----BEGIN PRIVATE KEY-----', *body, '-----END PRIVATE KEY-----"""'])
    secret = "kind: Secret\ndata:\n  tls: {}\n"
    commit_all(write(root, {"key.py": f"{key}\n", "k8s.yaml": secret.format("b2xkc2VjcmV0")}))
    write(root, {"key.py": f"{key}\nx = 1\n", "k8s.yaml": secret.format("bmV3c2VjcmV0")})
    text = sent(ask("review this", diff(root)))
    assert "+x = 1" in text and "c2VjcmV0" not in text and body[-1] not in text


@pytest.mark.parametrize(
    "log",
    [
        "clients/a.py:1:Zq7\n./.env:2:A=Zq7\nclients/a.py-2-Zq7\n.env:Zq7\n",
        "==> clients/a.py <==\nZq7\n\n==> reviews.py <==\n",
        '  File "{root}/clients/a.py", line 1, in f\n    Zq7()\n',
    ],
)
def test_what_a_log_quotes_of_a_private_file_is_withheld(ask, root, log):
    write(root, {".footnoteignore": "clients/", "clients/a.py": "Zq7", ".env": "A=Zq7"})
    found = ask("why?", log.format(root=root) + "the rest\n")
    assert "Zq7" not in str(found) and "the rest" in sent(found) and "withheld" in found.notices[0]


@pytest.mark.parametrize("options", [(), ("--word-diff",)])
def test_no_part_of_a_diff_shows_a_credential(ask, root, options):
    """Git heads a hunk with an earlier line, and a hunk may start inside a key."""
    body = base64.encodebytes(random.Random(3).randbytes(900)).decode()
    old_line, new_line = body.split()[9], body.split()[9][::-1]
    files = {
        "app.yml": "password: swordfish\n" + "".join(f"# {n}\n" for n in range(9)),
        "key.txt": f"-----BEGIN PRIVATE KEY-----\n{body}-----END PRIVATE KEY-----\n",
        "db.py": 'password = "marlin"\n',
    }
    commit_all(write(root, files))
    edits = ("# 8", "# eight"), (old_line, new_line), ("marlin", "tuna")
    write(root, {name: files[name].replace(*edit) for name, edit in zip(files, edits, strict=True)})
    text = sent(ask("review this", diff(root, *options)))
    assert "eight" in text
    for secret in ("swordfish", "marlin", "tuna", new_line, *body.split()):
        assert secret not in text


def test_diffs_past_the_limit_are_left_out_with_a_notice(ask, monkeypatch):
    monkeypatch.setattr("footnote.context.attached.screen.MOST_DIFFS", 2)
    names = "a.py", "b.py", ".env"
    found = ask("review", "".join(f"--- a/{n}\n+++ b/{n}\n@@ -0,0 +1 @@\n+in {n}\n" for n in names))
    assert "in b.py" in sent(found) and ".env" not in sent(found)
    assert any("follows the first 2 files' diffs in stdin" in each for each in found.notices)


@pytest.mark.parametrize(
    "log",
    [
        "customers/2024-01-05.csv:Jane Doe,overdue",
        "customers/2024-01-05.csv-7-Jane Doe,paid",
        "customers/old list.csv:3:Jane Doe,overdue",
        "customers/old list.csv-Jane Doe,paid\ncustomers/old list.csv:John,overdue",
        "customers/old list.csv:17 Jane Doe\ncustomers/old list.csv:John,overdue",
        '10:00:01 File "customers/old list.csv", line 1\n10:00:01   Jane',
        "app.yml:1:password: Jane",
        "app.yml-password: Jane\napp.yml:user: app",
    ],
)
def test_a_line_of_grep_is_treated_as_its_file_is(ask, root, log):
    names = "customers/2024-01-05.csv", "customers/old list.csv", "app.yml"
    write(root, dict.fromkeys(names, "x\n") | {".footnoteignore": "customers/\n"})
    text = sent(ask("why?", f"{log}\nreviews.py:3:    return 5\n"))
    assert "Jane" not in text and "reviews.py:3:    return 5" in text


def test_each_of_several_places_is_sent_beside_a_huge_one(ask, root):
    write(root, {"huge.py": FILLER * 900})
    first, *more = (Place((root / name).as_uri()) for name in ("huge.py", *FILES))
    found = ask("compare", noise(5000), place=first, more_places=more)
    assert all(sent(found, name) == text.strip() for name, text in FILES.items())
    assert sent(found, "huge.py") and sent(found)


def test_a_cursor_carries_its_line_and_its_diagnostics(ask, root):
    uri = (root / "shop/cart.py").as_uri()
    note = Diagnostic((root / "shop/views.py").as_uri(), 5, 1, "note", "called here")
    marked = Diagnostic(uri, 22, 15, "error", "no attribute price", "mypy", [note])
    found = ask("why?", place=Place(uri, 22, 22, is_cursor=True), diagnostics=[marked])
    assert "line 22 of shop/cart.py: prices = [item" in " ".join(found.notes)
    assert sent(found, "diagnostics").startswith("shop/cart.py:22:15: error: no attribute price")
    assert symbols(found)[:2] == ["total", "pay"]


PIECES = ["\n", "diff --git a/x b/x", "--- a/shop/cart.py", "+++ b/shop/cart.py", "@@ -1,2 +0,0 @@"]
PIECES += ["@@@ -1 -1 +99 @@@", "+", "-", " ", '"', "\\", "\0", "\ud800", "cart.py:0", "e" * 30_000]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([*PIECES, *(f"{piece}\n" for piece in PIECES)])))
def test_any_attachment_fits_the_budget(ask, pieces):
    found = ask("why?", "".join(pieces))
    assert sum(len(passage.text) for passage in found.passages) <= 32_000
