"""A test of a judge that needs no human ratings."""
