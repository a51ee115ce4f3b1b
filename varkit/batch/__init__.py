"""Files through a command in bounded memory, on one core or many, and again from where an earlier run stopped."""
