"""Models that give a text a number. The score and safety stages use them."""
