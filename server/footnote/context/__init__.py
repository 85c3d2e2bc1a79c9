"""The evidence for a question, from one provider for each source."""
