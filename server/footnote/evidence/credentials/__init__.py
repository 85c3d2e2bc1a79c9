"""Finding credentials in text: by their own shape, their place, or the name they are given."""
