"""Aligning the letters of two words, and the words of two lines."""
