"""Installed libraries as evidence: what a question brings, and what the tools reach."""
