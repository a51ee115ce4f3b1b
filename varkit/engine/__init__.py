"""The variant engine: variant lists, normal forms and rewrite rules; alignment, matching and generation."""
