"""From input addresses to numbered batches of documents."""
