"""Child processes that outlive a document which crashes or hangs them."""
