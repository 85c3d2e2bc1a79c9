"""Voyage vectors: a second layer over the local index, for the workspaces that the user allows."""
