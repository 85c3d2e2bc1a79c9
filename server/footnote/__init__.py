"""Footnote answers questions about code, with true file and line references."""

import os

__version__ = "0.1.0"

# Our matrices are small: a pool of BLAS threads would only slow the start and spin when idle.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
