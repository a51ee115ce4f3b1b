"""How spelling differs between places: telling features, profiles, distances and clusters."""
