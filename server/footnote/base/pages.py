"""Where answers lie as files, for editors with no plugin."""

from pathlib import Path

from footnote.base.storage import cache_folder
from footnote.base.text import digest


def pages_folder() -> Path:
    """Its files are named `*-<conversation's tag>*.md`, so that deleting one finds them."""
    return cache_folder() / "pages"


def page_tag(text: str) -> str:
    return digest(text).hex()[:8]
