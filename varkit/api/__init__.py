"""The public functions. Each command is one call of these."""
