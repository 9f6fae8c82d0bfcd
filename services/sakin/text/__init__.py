"""Compiled kernels and text tools that stages share."""
