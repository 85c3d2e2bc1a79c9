import pytest

from support.files import write
from support.lsp import PROJECT, Editor


@pytest.fixture
def project(root):
    return write(root, PROJECT)


@pytest.fixture
def editor(project, claude):
    with Editor(project) as editor:
        editor.command("status", wait=True)
        yield editor
        assert "Traceback" not in editor.log
