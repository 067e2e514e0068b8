"""How well scores agree with people's ratings, for `meta` and `fit`."""
