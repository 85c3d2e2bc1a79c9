"""Giving memory back to the system."""

import ctypes
import sys


def release_memory() -> None:
    """glibc keeps what a merge or a load has freed, unless it is asked."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
