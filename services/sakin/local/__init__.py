"""The embedded runner: the whole pipeline on one machine."""
