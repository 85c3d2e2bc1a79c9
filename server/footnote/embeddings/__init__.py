"""The local model, Voyage and the vector cache."""
