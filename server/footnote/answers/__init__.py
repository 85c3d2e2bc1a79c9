"""Prompts, the Claude loop, references and history."""
