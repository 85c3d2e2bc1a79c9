"""All tuning of Python and of its allocator. docs/performance.md has what each setting saves."""

import gc
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

# Starting and parsing make many objects and hardly any cycles.
YOUNG_OBJECTS = 50_000
# A reply takes the interpreter's lock after each system call, and may wait this long every time
# for a busy thread. Python's own 5 ms would make hover stutter.
SWITCH_SECONDS = 0.0005


def use_one_blas_thread() -> None:
    """Before numpy is imported. Our matrices are small, and a pool would spin when idle."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def ignore_stray_blas_flags() -> None:
    """A product of small matrices can raise this flag though all its numbers are right."""
    warnings.filterwarnings("ignore", "invalid value encountered in matmul", RuntimeWarning)


def collect_seldom() -> None:
    gc.set_threshold(YOUNG_OBJECTS)


def switch_threads_often() -> None:
    sys.setswitchinterval(SWITCH_SECONDS)


@contextmanager
def importing() -> Iterator[None]:
    """A collection stops every thread, and modules are never garbage, so they are kept out."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def skip_unused_transport() -> None:
    """Before Claude's SDK is imported. It would import aiohttp, which Voyage's SDK installs, for a
    client that Footnote does not use. It then does as it does where aiohttp is not installed.
    """
    sys.modules.setdefault("anthropic._vendor.httpx_aiohttp", None)  # type: ignore[arg-type]


def release_memory() -> None:
    """glibc keeps what a merge or a load has freed, unless it is asked."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)
