"""Which model to keep."""
