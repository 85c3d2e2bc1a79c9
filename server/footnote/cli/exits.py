"""Exit codes, as a shell reports a process that SIGINT or SIGPIPE ended."""

INTERRUPTED, BROKEN_PIPE = 130, 141
