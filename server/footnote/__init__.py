"""Footnote answers questions about code, with true file and line references."""

__version__ = "0.1.0"
