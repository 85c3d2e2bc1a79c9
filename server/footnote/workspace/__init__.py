"""Which files count, and what they say."""
