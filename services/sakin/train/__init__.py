"""`sakin train`: makes the models that recipes name."""
