"""Parsed records, immutable snapshots and the updater."""
