"""Language identification with any fastText model."""
