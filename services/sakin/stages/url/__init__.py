"""Block lists, allow lists and word rules for URLs."""
