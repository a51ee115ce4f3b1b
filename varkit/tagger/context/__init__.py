"""Rescoring candidates in context: a bidirectional GRU, and counts of neighbouring tags and lemmas."""
