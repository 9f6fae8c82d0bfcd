"""Learned scores: classifiers, perplexity and an LLM judge."""
