"""Old spelling to modern."""
