"""Rescoring candidates in context: a bidirectional GRU, and n-gram counts of tags and lemmas."""
