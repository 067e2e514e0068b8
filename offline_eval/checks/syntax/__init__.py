"""Placeholders and message syntax, as each platform reads them."""
