"""From cleaned batches to shards, receipts and the manifest."""
