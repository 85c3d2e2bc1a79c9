"""A package, so that its one window closes before any other test runs."""
