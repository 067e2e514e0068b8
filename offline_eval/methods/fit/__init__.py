"""Fit a head to people's ratings."""
