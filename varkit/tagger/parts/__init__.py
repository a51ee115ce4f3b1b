"""Words that are written in several parts, next to each other or apart."""
