"""Installed libraries, read on demand. None of this is indexed."""
