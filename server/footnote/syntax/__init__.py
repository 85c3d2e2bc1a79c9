"""Text to definitions, uses, imports and chunks."""
