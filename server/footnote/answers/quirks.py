"""What an endpoint has shown that it cannot take, remembered so that it is found out only once."""

import os
import time
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from footnote.answers.hosts import HOSTS
from footnote.base.settings import Settings
from footnote.base.storage import cache_folder, replace_file
from footnote.base.text import digest

# Gateways get upgraded.
KEPT_SECONDS = 7 * 86400


class Quirk(StrEnum):
    NO_SEARCH_RESULTS = "search_result blocks"
    NO_EFFORT = "an effort level"
    NO_CACHE = "cache breakpoints"


def remembered(settings: Settings) -> set[Quirk]:
    with suppress(OSError, ValueError):
        if time.time() - (file := _file(settings)).stat().st_mtime < KEPT_SECONDS:
            return set(map(Quirk, file.read_text("utf-8").splitlines()))
    return set()


def remember(settings: Settings, quirks: set[Quirk]) -> None:
    with suppress(OSError):
        replace_file(_file(settings), ["\n".join(sorted(quirks)).encode()])


def _file(settings: Settings) -> Path:
    url = settings.anthropic_base_url, os.environ.get(HOSTS[settings.provider].address)
    endpoint = settings.provider, url, settings.model, settings.effort
    return cache_folder() / "endpoints-1" / digest(ascii(endpoint)).hex()
