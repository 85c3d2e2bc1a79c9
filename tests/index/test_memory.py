"""A file of very many tiny parts takes no more memory than any other of its size."""

import subprocess
import sys

import pytest

from support.files import write

PEAK = """
import sys
from pathlib import Path
from footnote.index.builder import Batch, Builder, Recipe
segment = Builder(Recipe(None, 10**7)).build(Batch(Path(), [(sys.argv[1], 1)])).segment
print(segment.chunks["end"].max(), Path("/proc/self/status").read_text().split("VmHWM:")[1])
"""
DEEP = "".join(f"{'#' * level} {'long title ' * 11}\n" for level in range(1, 6))
SHAPES = {
    "headings.md": (DEEP, "###### a\n", 1_000_000, ""),
    "functions.py": ("", "def a():0\n", 199_000, ""),
    "names.c": ("int\n", "a,b,c,d,e,f,g,h,i,\n", 104_000, "z;\n"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="The peak is read from /proc")
@pytest.mark.parametrize("name", SHAPES)
def test_all_of_it_is_indexed_in_under_a_gigabyte(root, name):
    head, part, count, tail = SHAPES[name]
    text = head + part * count + tail
    output = subprocess.check_output(
        [sys.executable, "-c", PEAK, name], cwd=write(root, {name: text})
    )
    lines, kilobytes = map(int, output.split()[:2])
    assert lines == text.count("\n")
    assert kilobytes < 900_000
