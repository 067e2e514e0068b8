"""Checks of a translation against its source that need no model."""
