"""The gate that all outgoing text passes: it masks credentials, and moves no line."""

import re

VERSION = 1
MASK = "[masked]"

_TOKEN = re.compile(r"(?:sk-ant-|ghp_|github_pat_|xox[bp]-|AKIA)[\w-]{16,}")


def mask_mode(path: str) -> str:
    return "code"


def mask(text: str, path: str = "") -> str:
    return _TOKEN.sub(MASK, text)
