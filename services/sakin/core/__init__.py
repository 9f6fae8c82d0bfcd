"""Documents, verdicts, stages, recipes and the ledger. No I/O."""
