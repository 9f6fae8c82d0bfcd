"""Finds benchmark items and protected works in documents."""
