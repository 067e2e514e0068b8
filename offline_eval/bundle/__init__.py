"""Carry the program and its models to a machine with no network."""
