"""The real services. These are collected only by `pytest tests/live`, and they cost a few cents.

Each variable is given with LIVE_ before its name, as in LIVE_ANTHROPIC_API_KEY, so that a key that
happens to be set is never used.
"""

import os

import pytest

from support.files import write
from support.programs import footnote_json

LIVE = {name[5:]: value for name, value in os.environ.items() if name.startswith("LIVE_")}
FILES = {
    "lamp.py": "from oil import MINUTES\n\n\ndef burn_time(wicks):\n    return MINUTES // wicks\n",
    "stock/oil.py": "MINUTES = 84\n",
}
pytestmark = pytest.mark.skipif(not LIVE, reason="no LIVE_ variable is set")


def test_the_doctor_finds_nothing_wrong(root):
    assert footnote_json("doctor", cwd=root, env=LIVE)["ok"]


def test_an_answer_cites_uses_tools_and_is_cached(root):
    write(root, FILES)
    question = "Read stock/oil.py with your tool, then say what burn_time(2) returns."
    answer = footnote_json("ask", question, "--in", "lamp.py", cwd=root, env=LIVE)
    assert "42" in answer["markdown"]
    assert answer["steps"]
    assert answer["references"]
    assert all(each["text"] in FILES[each["path"]] for each in answer["references"])
    again = footnote_json("ask", "--continue", "And for 4 wicks?", cwd=root, env=LIVE)
    assert "21" in again["markdown"]
    assert again["usage"]["cacheReadTokens"] > 0


@pytest.mark.skipif("VOYAGE_API_KEY" not in LIVE, reason="LIVE_VOYAGE_API_KEY is not set")
def test_voyage_embeds_a_workspace(root):
    footnote_json("index", "--yes", cwd=write(root, FILES), env=LIVE)
    assert footnote_json("status", cwd=root, env=LIVE)["voyage"]["state"] == "ready"
    found = footnote_json("search", "how long a light lasts", cwd=root, env=LIVE)
    assert found["passages"][0]["path"] == "lamp.py"
