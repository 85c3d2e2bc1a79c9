"""Finding credentials in text: by their own shape, or by the name that they are stored under."""
