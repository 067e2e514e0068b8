"""Have models translate a text."""
