"""From a name in the code to its definition, through scopes, imports and receivers."""
