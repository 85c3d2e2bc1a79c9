from contextlib import ExitStack, closing

import pytest

from support.fronts import Terminal, Window
from support.voyage import VoyageStandIn


@pytest.fixture(params=[Terminal, Window], ids=["cli", "lsp"])
def start(request):
    """Starts Footnote on a folder, as each front end in turn."""
    with ExitStack() as started:
        yield lambda *arguments: started.enter_context(closing(request.param(*arguments)))


@pytest.fixture
def voyage(monkeypatch):
    with VoyageStandIn() as stand_in:
        for name, value in stand_in.env.items():
            monkeypatch.setenv(name, value)
        yield stand_in
