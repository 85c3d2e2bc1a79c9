"""Footnote answers questions about code, with true file and line references."""

from footnote.base.interpreter import ignore_stray_blas_flags, use_one_blas_thread

__version__ = "0.1.0"

use_one_blas_thread()
ignore_stray_blas_flags()
