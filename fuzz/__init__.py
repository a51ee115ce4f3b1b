"""A seeded fuzzer for everything that varkit reads: `python -m fuzz --help`."""
