"""Heuristic quality rules: Gopher's, C4's, FineWeb's and further ones."""
