"""Scoring a classifier on labelled texts, and cross-validation."""
