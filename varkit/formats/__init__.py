"""One module or folder for each file format, with `reading` and `writing` over them all."""
