"""From a word to the spellings that it may have."""
