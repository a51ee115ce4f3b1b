"""From texts to a sparse matrix: the kinds of feature, and the vectoriser that mixes them."""
