"""Finding all the spellings of a word in a corpus."""
