"""Documents, tokens, dates and places. Knows no file format."""
