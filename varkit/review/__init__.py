"""A project under review: the models' readings, the log of decisions over them, and what to look at next."""
