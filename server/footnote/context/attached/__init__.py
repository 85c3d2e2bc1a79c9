"""Text that comes with a question: a log, a diff, a long paste, an editor's diagnostics."""
