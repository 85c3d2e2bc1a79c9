"""Giving memory back to the system."""

import ctypes
import mmap
import sys

# A smaller mapping is not worth the page faults that giving it back would cost.
LARGE_MAPPING_BYTES = 32_000_000


def release_memory() -> None:
    """glibc keeps what a merge or a load has freed, unless it is asked."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def release_pages(mapping: mmap.mmap | None) -> None:
    """A query reads a little from all over a base, and the system maps far more around it.

    The pages stay in the system's file cache for as long as it has room for them.
    """
    if sys.platform != "win32" and mapping is not None and len(mapping) >= LARGE_MAPPING_BYTES:
        mapping.madvise(mmap.MADV_DONTNEED)
