"""Failures that the user can act on."""


class FootnoteError(Exception):
    """Its message is one plain sentence or two, which every front end shows as it is."""
