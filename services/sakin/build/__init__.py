"""`sakin build`: from cleaned snapshots to the files that a training run reads."""
