"""Finding the way around code: definitions, callers, grep and listings."""
