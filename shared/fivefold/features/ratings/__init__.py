"""Ratings: Glicko-2 for each rule set, as the fold of one stream of rated games."""
