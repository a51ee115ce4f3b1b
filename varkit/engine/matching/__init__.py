"""From an old form to ranked modern words: candidate search, features and the matcher."""
