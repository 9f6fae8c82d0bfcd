"""One package a stage. A stage knows nothing of other stages or of where documents are stored."""
