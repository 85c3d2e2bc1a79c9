from contextlib import ExitStack, closing

import pytest

from support.fronts import Terminal, Window
from support.voyage import voyage  # noqa: F401


@pytest.fixture(params=[Terminal, Window], ids=["cli", "lsp"])
def start(request):
    """Starts Footnote on a folder, as each front end in turn."""
    with ExitStack() as started:
        yield lambda *arguments: started.enter_context(closing(request.param(*arguments)))
