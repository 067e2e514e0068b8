"""A model as a judge of translations, prompted or by a head, for every method."""
