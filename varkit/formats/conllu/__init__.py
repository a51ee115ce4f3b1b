"""CoNLL-U: `reading` takes a file in, and `writing` hands it back or makes a new one."""
