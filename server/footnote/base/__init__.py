"""Settings, storage, text, errors and background work."""
