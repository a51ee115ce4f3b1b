"""The steps of `read_corpus`, whatever the format: finding files, reading them, and giving them their labels."""
