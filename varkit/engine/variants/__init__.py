"""Variant lists, normal forms, rewrite rules and spelling keys."""
