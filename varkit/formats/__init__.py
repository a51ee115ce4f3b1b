"""One module for each file format, and `reading`, which gathers files into a corpus."""
