"""Words, templates, and what models do with them."""
