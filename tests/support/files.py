"""Writing small workspaces."""

import ctypes
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

UNDER_WINE = os.name == "nt" and hasattr(ctypes.windll.ntdll, "wine_get_version")
removes_open_files = pytest.mark.skipif(
    os.name == "nt", reason="Windows cannot remove or move a file that is open or mapped"
)


def _can_link():
    """Windows needs Developer Mode for it, and Wine only pretends to."""
    with tempfile.TemporaryDirectory() as folder, suppress(OSError):
        Path(folder, "link").symlink_to(folder)
        return Path(folder, "link").is_symlink()
    return False


CAN_LINK = _can_link()


def write(root, files):
    """`files` maps relative paths to text or bytes, written with no change of line ends."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root
