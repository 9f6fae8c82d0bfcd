"""Repairs what is certainly wrong with a text, and leaves the rest alone."""
