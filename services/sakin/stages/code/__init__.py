"""Chooses the source files that may be trained on, and are worth it."""
