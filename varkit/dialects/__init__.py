"""Dialectometry: the distinctive features of places, their profiles, and distances and clusters among them."""
