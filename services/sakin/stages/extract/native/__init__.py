"""sakin's own extractor: scan, build the tree, cut it into blocks, score them, render the good ones."""
