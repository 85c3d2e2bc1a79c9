"""Ranking, cursor context and fitting a budget."""
