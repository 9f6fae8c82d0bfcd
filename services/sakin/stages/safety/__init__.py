"""Adult, abusive and spam pages."""
