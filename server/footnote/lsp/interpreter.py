"""Keeping Python's interpreter lock and garbage collector out of the editor's way."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# A reply takes the lock after each system call, and may wait this long every time for a thread
# that is indexing. Python's own 5 ms would make hover stutter.
SWITCH_SECONDS = 0.0005
# Busy threads would waste time taking turns this fast, so it lasts only as long as a hover.
URGENT_SWITCH_SECONDS = 0.00002
YOUNG_OBJECTS = 10_000


@contextmanager
def starting_up() -> Iterator[None]:
    """A collection stops every thread, and modules are never garbage, so they are kept out."""
    gc.disable()
    yield
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    gc.enable()
    sys.setswitchinterval(SWITCH_SECONDS)


@contextmanager
def urgently() -> Iterator[None]:
    sys.setswitchinterval(URGENT_SWITCH_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(SWITCH_SECONDS)
