import asyncio
import tracemalloc

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from footnote.base.errors import FootnoteError
from footnote.context.matches import WEAK_MATCH
from footnote.context.question import Question
from footnote.index.roles import Role, role_of
from footnote.search.matches import SAMPLED, best
from footnote.search.ranking import shipped_weights
from support.engine import context, open_engine, search
from support.files import write

FILES = {
    "shop/retry.py": '''from shop.clock import pause_for


def send_with_retry(request, attempts=3):
    """Send a request again when it fails, with exponential backoff."""
    for attempt in range(attempts):
        if request.send():
            return True
        pause_for(2**attempt)
    return False
''',
    "shop/clock.py": "import time\n\n\ndef pause_for(seconds):\n    time.sleep(seconds)\n",
    "shop/garage.py": "def repair_automobile(engine):\n    return engine.overhaul()\n",
    "shop/lock.py": "def write(pins):\n    return sorted(pins)\n",
    "shop/pool.py": "# 数据库连接池满了就等待\ndef acquire():\n    pass\n",
    "shop/mail.py": "# 사용자에게 알림을 보낸다\ndef dispatch():\n    pass\n",
    "shop/cart.py": "# Вычисляет стоимость доставки заказа\ndef total():\n    pass\n",
    "shop/tax.py": "# Berechnet die Gebühren für Überweisungen\ndef fees():\n    pass\n",
    "shop/state.py": "class State:\n    pass\n\n\ng = State()\n",
    "tests/test_retry.py": """from shop.retry import send_with_retry


def test_retry_gives_up_after_backoff(failing_request):
    assert not send_with_retry(failing_request, attempts=2)
""",
    "shop/fake.py": "class TestClient:\n    jar = 'cookies'\n",
    "tests/test_jar.py": "def test_jar(client):\n    assert client.cookies\n",
    "docs/developing.md": "# Developing\n\nTo run the tests, call pytest.\n",
    "docs/retry.md": "# Retry\n\nA request that fails is sent again, with exponential backoff.\n",
    "README.md": "# Shop\n\n## Install\n\nRun the installer, then open the shop.\n",
    "CHANGELOG.md": "# Changes\n\n- Retry a request with backoff.\n- Drop the flibbertigibbet.\n",
    "examples/demo.py": "def juggle_torches():\n    return 3\n",
    "deploy.yaml": "replicas: 4\nregion: antarctica\n",
}


@pytest.fixture
def engine(root):
    with open_engine(write(root, FILES)) as engine:
        yield engine


@pytest.mark.parametrize(
    ("query", "path"),
    [
        ("how is a failed request retried with backoff", "shop/retry.py"),
        ("send_with_retry", "shop/retry.py"),
        ("sendWithRetry", "shop/retry.py"),
        ("g", "shop/state.py"),
        ("fix the car", "shop/garage.py"),
        ("which tests cover the retry backoff", "tests/test_retry.py"),
        ("is send_with_retry tested?", "tests/test_retry.py"),
        ("retry backoff test", "tests/test_retry.py"),
        ("how does the test client keep cookies", "shop/fake.py"),
        ("how do I run the tests", "docs/developing.md"),
        ("documentación de retry backoff", "docs/retry.md"),
        ("what does the documentation say about retry backoff", "docs/retry.md"),
        ("how do I install the shop", "README.md"),
        ("changelog entry about retry", "CHANGELOG.md"),
        # Where the source has no such words, any kind of file can be first.
        ("flibbertigibbet", "CHANGELOG.md"),
        ("juggle_torches", "examples/demo.py"),
        ("how many replicas in which region", "deploy.yaml"),
        ("a request that fails is sent again", "docs/retry.md"),
        ("where is pause_for defined?", "shop/clock.py"),
        ("连接池满了怎么办", "shop/pool.py"),
        ("알림은 어디서 보내나요", "shop/mail.py"),
        ("где считается стоимость доставки", "shop/cart.py"),
        ("Wo werden Gebuhren berechnet?", "shop/tax.py"),
    ],
)
def test_the_right_file_is_first(engine, query, path):
    assert search(engine, query)[0].path == path
    assert context(engine, query)[0].path == path, "context"


def test_a_name_finds_its_definition_before_its_uses(root):
    uses = "".join(f"def use_{n}():\n    return load_plan(load_plan({n}))\n\n\n" for n in range(9))
    write(root, {"load_plan.py": uses, "other.py": f"{uses}def load_plan(x):\n    pass\n"})
    with open_engine(root) as engine:
        assert search(engine, "load_plan")[0].symbol == "load_plan"


@pytest.mark.parametrize(("name", "other"), [("left_pad", "right_pad"), ("right_pad", "left_pad")])
def test_a_matching_test_vouches_for_the_file_that_it_is_named_after(root, name, other):
    code = "def fill(text):\n    return widen(text)\n"
    test = "def test_widen_keeps_emoji_whole():\n    assert fill(EMOJI)\n"
    write(root, {f"{name}.py": code, f"{other}.py": code, f"tests/test_{name}.py": test})
    with open_engine(root) as engine:
        paths = [passage.path for passage in search(engine, "widen and keep emoji whole")]
    assert paths.index(f"{name}.py") < paths.index(f"{other}.py")


def test_a_question_about_the_whole_project_starts_with_its_readme(engine):
    first = context(engine, "What does this project do?")[0]
    assert (first.path, first.start_line, first.end_line) == ("README.md", 1, 5)


def test_context_follows_a_call_to_code_that_shares_no_word(engine):
    assert "pause_for" in [p.symbol for p in context(engine, "exponential backoff")]


def test_a_search_keeps_to_its_folders_and_its_limit(engine):
    assert {p.path for p in search(engine, "retry", paths=["docs"])} == {"docs/retry.md"}
    assert len(search(engine, "retry request", limit=2)) == 2
    with pytest.raises(FootnoteError, match="No indexed file is in nowhere"):
        search(engine, "retry", paths=["nowhere"])


def test_a_match_deep_in_a_long_function_reaches_the_context(root):
    steps = "".join(f"    value = step_{number}(value)\n\n" for number in range(300))
    write(root, {"long.py": f"def run(value):\n{steps}    rotate_signing_keys()\n"})
    with open_engine(root) as engine:
        assert any("rotate_signing" in p.text for p in context(engine, "rotate the signing keys"))


def test_many_copies_of_one_file_still_give_results(root):
    write(root, {f"copy{n}/a.py": "def frobnicate(): pass\n" for n in range(400)})
    with open_engine(root) as engine:
        assert len(search(engine, "frobnicate")) == 10


def test_thousands_of_equal_chunks_cost_a_question_little_memory(root):
    write(root, {"a.md": "# Model\n\nField value\n" * 5000})
    with open_engine(root) as engine:
        tracemalloc.start()
        assert context(engine, "model field value")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 50_000_000


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(min_size=1).filter(str.strip) | st.sampled_from(["the", "?", "\0", "a " * 5000]))
def test_any_query_gives_true_passages(engine, query):
    for passage in search(engine, query) + context(engine, query):
        lines = FILES[passage.path].split("\n")[passage.start_line - 1 : passage.end_line]
        assert passage.text == "\n".join(lines)


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("src/latest.py", Role.SOURCE),
        ("src/contest/Attest.java", Role.SOURCE),
        ("src/UserTest.java", Role.TEST),
        ("web/button.spec.tsx", Role.TEST),
        ("router_test.go", Role.TEST),
        ("docs/testing/guide.md", Role.DOCS),
        ("benchmarks/run.py", Role.EXAMPLE),
        ("third_party/zlib/inflate.c", Role.BORROWED),
        ("ChangeLog", Role.CHANGELOG),
        ("Makefile", Role.CONFIG),
    ],
)
def test_roles_follow_the_conventions_of_paths(path, role):
    assert role_of(path) == role


TRACES = {
    "traceback": """Traceback (most recent call last):
  File "/srv/shop/retry.py", line 9, in send_with_retry
    pause_for(2**attempt)
  File "/srv/shop/clock.py", line 5, in pause_for
    time.sleep(seconds)
ValueError: a failed request was sent again with backoff""",
    "line": "shop/clock.py:5",
    "line in a question": "why does shop/clock.py:5 retry the request with backoff?",
    "module": "shop.clock.pause_for",
    "file": "clock.py",
}


@pytest.mark.parametrize("query", TRACES.values(), ids=TRACES)
def test_a_query_that_is_little_but_a_place_finds_that_place(engine, query):
    first = search(engine, query)[0]
    assert first.path == "shop/clock.py"
    assert first.symbol == "pause_for" or query == "clock.py"


@pytest.mark.parametrize("length", [300, 19_000])
def test_the_end_of_a_long_paste_counts(root, length):
    check = 'def check(n):\n    raise ValueError(f"the ledger {n} has no opening balance")\n'
    noise = "".join(f"12:00:{n} INFO worker {n} took a request from the shop\n" for n in range(999))
    with open_engine(write(root, FILES | {"shop/books.py": check})) as engine:
        log = f"It stopped\n{noise[:length]}\nValueError: the ledger 7 has no opening balance"
        assert search(engine, log)[0].path == "shop/books.py"


def test_a_report_s_first_line_outweighs_what_it_says_in_passing(engine):
    body = "I use the automobile and the lock and the pins, as the docs and the tests do.\n" * 3
    assert search(engine, f"Backoff is not exponential\n\n{body}")[0].path == "shop/retry.py"


def test_tests_may_be_what_the_source_is_about(root):
    files = {
        "runner/find.py": "def discover_tests(folder):\n    return folder.glob('*_spec.py')\n",
        "tests/test_runner.py": "def test_runner_can_discover(runner):\n    assert runner.tests\n",
    }
    with open_engine(write(root, FILES | files)) as engine:
        assert search(engine, "how does the runner discover tests")[0].symbol == "discover_tests"


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("锁", "# 写入之前先加锁保护"),
        ("锁在哪里", "# 写入之前先加锁保护"),
        ("락", "# 먼저 락을 잡는다"),
        ("C++", "# As in C++, it is freed"),
        ("what about C#?", "# As in C#, it is freed"),
        ("<=>", "# It compares as <=> does"),
        ("z", "# The z axis is up"),
    ],
)
def test_a_short_word_finds_the_text_that_holds_it(root, query, text):
    with open_engine(write(root, FILES | {"shop/odd.py": f"{text}\nimport os\n"})) as engine:
        assert search(engine, query)[0].path == "shop/odd.py"
        assert context(engine, query)[0].path == "shop/odd.py"


@pytest.mark.parametrize(
    ("question", "is_weak"),
    [
        ("how is a failed request retried with backoff", False),
        ("where is pause_for defined?", False),
        ("¿Cómo se reintenta una petición fallida?", True),
        ("how does the Kubernetes operator send metrics to Prometheus", True),
    ],
)
def test_a_weak_match_is_said_to_be(engine, question, is_weak):
    assert (WEAK_MATCH in asyncio.run(engine.context(Question(question))).notices) == is_weak


def test_context_stops_where_relevance_does(root):
    filler = "".join(f"def step_{n}(request):\n    return request + {n}\n\n\n" for n in range(12))
    write(root, FILES | {f"shop/part{n}.py": filler for n in range(30)})
    with open_engine(root) as engine:
        passages = context(engine, "how does send_with_retry back off when a request fails")
    assert passages[0].path == "shop/retry.py"
    assert len(passages) < 15


def test_a_missing_weight_is_an_error(engine, monkeypatch):
    monkeypatch.delitem(shipped_weights()["question file"], "coverage")
    with pytest.raises(KeyError, match="coverage"):
        search(engine, "retry")


def test_a_script_with_no_ending_counts_as_source(root):
    script = "#!/usr/bin/env bash\nrotate_logs() {\n  gzip old_logs && rm old_logs\n}\n"
    write(root, {"bin/tidy": script, "app/log.py": "def logs():\n    return old\n"})
    with open_engine(root) as engine:
        snapshot = engine.retriever().snapshot
        assert snapshot.file_table["role"].tolist() == [Role.SOURCE] * 2
        assert search(engine, "gzip the old logs")[0].path == "bin/tidy"


def sent(root, files, question):
    """Among a crowd of functions that share some of the question's words."""
    body = "".join(f"    worker.queue.push(step_{n})\n" for n in range(20))
    crowd = {
        f"pool/part_{n}.py": "".join(f"def run_{n}_{m}(worker):\n{body}\n\n" for m in range(8))
        for n in range(12)
    }
    with open_engine(write(root, files | crowd)) as engine:
        return "\n".join(passage.text for passage in context(engine, question))


def test_a_small_type_that_a_question_names_is_sent(root):
    files = {"tests/shapes.py": "import os\n\n\nclass OneItem:\n    pass\n"}
    assert "class OneItem" in sent(root, files, "Does a worker push a OneItem on its queue?")


def test_the_constants_of_the_best_match_come_with_it(root):
    files = {
        "limits.py": "import os\n\nCEILING = 256\n",
        "spill.py": "def spill_full_queue(worker):\n    return worker.queue[CEILING:]\n",
    }
    assert "CEILING = 256" in sent(root, files, "When does a worker's full queue spill?")


def test_the_methods_of_a_base_type_come_with_it(root):
    files = {
        "base.py": "class Chore:\n    '''Made by others.'''\n\n    def go(self):\n        hum(1)\n",
        "spill.py": "def spill_full_queue(worker):\n    return Chore(worker.queue)\n",
    }
    assert "hum(1)" in sent(root, files, "When does a worker's full queue spill?")


def test_a_chunk_knows_its_branches_and_its_documentation(root):
    text = (
        'def f(a):\n    """Says much,\n    at length."""\n    if a:\n        return 1 if a else 2\n'
    )
    with open_engine(write(root, {"a.py": text})) as engine:
        (row,) = engine.retriever().snapshot.parts[0].segment.chunks
    documentation = len('    """Says much,\n    at length."""\n')
    assert (row["branches"], row["documentation"]) == (2, 100 * documentation // len(text))


@pytest.mark.parametrize("seed", range(20))
def test_the_best_of_many_scores_are_those_that_a_sort_gives(seed):
    chance = np.random.default_rng(seed)
    scores = chance.normal(size=int(chance.integers(50, 5000))).astype(np.float32)
    if seed % 2:  # A sample then sees only the highest.
        scores[::SAMPLED] += 10
    count = int(chance.integers(1, 50))
    assert best(scores, count).tolist() == sorted(np.argsort(-scores)[:count].tolist())
