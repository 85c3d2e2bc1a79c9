"""The request is written for its reader."""

import json
from itertools import groupby

import pytest

from support.claude import Reply, Tool
from support.files import write
from support.git import commit_all, git

SHOP = {
    "README.md": "# Shop\n\nSells hats.\n",
    "shop/cart.py": 'class Cart:\n    """Holds hats."""\n\n    def total(self): ...\n',
    "shop/odds.py": "def rarely_used():\n    return 1\n",
} | {f"shop/view{n}.py": f"from shop.cart import Cart\n\ncart{n} = Cart()\n" for n in range(3)}


def cached_opening(request):
    blocks = request.body["messages"][0]["content"]
    return blocks[: next(n for n, block in enumerate(blocks, 1) if "cache_control" in block)]


async def test_passages_are_few_and_grouped_by_file_in_line_order(claude, workspace):
    def module(n):
        return "".join(f"def retry_{n}_{m}(): ...\n" + "pad = 0\n" * 9 for m in range(12))

    write(workspace.root, {f"m{n}.py": module(n) for n in range(30)})
    calls = "".join(f"    retry_{n}_{m}()\n" for n in range(30) for m in (9, 1))
    write(workspace.root, {"all.py": f"def everything():\n{calls}"})
    await workspace.ask("retry?", "all.py")
    titles = [result["title"].split(" ")[0].split(":") for result in claude.requests[0].results]
    assert 30 < len(titles) <= 40
    files = [
        [int(t[1].split("-")[0]) for t in group] for _, group in groupby(titles, lambda t: t[0])
    ]
    assert len(files) == len({path for path, _ in titles})
    assert all(starts == sorted(starts) for starts in files)


async def test_a_small_gap_is_closed(workspace):
    text = "def one(): ...\n\nGAP = 1\n\ndef two():\n    one()\n"
    write(workspace.root, {"a.py": text})
    answer = await workspace.ask("why?", "a.py", 5, 6)
    assert answer.passages[0].text + "\n" == text


@pytest.mark.parametrize("words", ["shorter, please", "Why?", "thanks!", "Say it in French."])
async def test_a_follow_up_about_the_answer_adds_no_code(claude, workspace, words):
    write(workspace.root, {"talk.py": "def shorter(): 'Please say thanks in French. Why?'\n"})
    first = await workspace.ask(paths=["jobs"])
    await workspace.ask(words, after=first)
    await workspace.ask("Who delivers letters?", after=first)
    counts = [len(request.results) for request in claude.requests]
    assert counts[0] == counts[1] < counts[2]


async def test_each_conversation_opens_with_the_same_orientation(claude, workspace):
    root = workspace.root
    write(root, {"AGENTS.md": "Use tabs.\n" * 900, ".footnoteignore": "acme*\n", "acme.md": "1"})
    git(root, "init", "--initial-branch=fix-retry")
    commit_all(root)
    write(root, {"mail.py": "def deliver(): ...\n", "acme.md": "2", "acme2.md": "", "new.py": ""})
    first = await workspace.ask()
    await workspace.ask("Who delivers?")
    await workspace.ask("And backoff?", after=first)
    opening, again, _ = map(cached_opening, claude.requests)
    assert opening == again
    assert (opening[0]["source"], first.passages[-1].path) == ("AGENTS.md", "AGENTS.md")
    sketch = opening[1]["text"]
    assert "jobs/: retry.py" in sketch
    assert "branch fix-retry" in sketch
    assert "mail.py (edited), new.py (new)." in sketch
    assert "acme" not in claude.requests[0].text
    assert claude.requests[2].text.count("<workspace>") == 1


@pytest.mark.parametrize("question", ["Where do I start?", "What does this project do?"])
async def test_a_question_about_the_whole_gets_a_map(claude, workspace, question):
    write(workspace.root, SHOP)
    answer = await workspace.ask(question)
    assert [passage.path for passage in answer.passages[:2]] == ["README.md", "shop/cart.py"]
    text = claude.requests[0].text
    assert text.index("shop/cart.py: Cart") < text.index("shop/odds.py: rarely_used")


async def test_claude_is_told_its_limits_and_nothing_of_a_team(claude, workspace):
    await workspace.start(maxToolRounds=3)
    await workspace.ask()
    setup = json.dumps([claude.requests[0].body[key] for key in ("system", "tools")])
    assert "3 rounds" in setup
    assert "team" not in setup
    assert "published" not in setup


async def test_a_large_class_is_an_outline_and_code_hides_a_heading(claude, workspace):
    methods = "".join(f"    def step_{n}(self):\n        return '{'x ' * 50}'\n" for n in range(99))
    write(
        workspace.root, {"big.py": f"class Engine:\n{methods}", "guide.md": "# Engine\n\nText.\n"}
    )
    claude.script(Reply(Tool("definition", name="Engine")))
    await workspace.ask(paths=["jobs"])
    result = json.dumps(claude.requests[1].body["messages"][-1])
    assert "198-199 Engine.step_98" in result
    assert "guide.md" not in result
    assert len(result) < 8000
