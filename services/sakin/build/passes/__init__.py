"""The passes that need the whole corpus at once."""
