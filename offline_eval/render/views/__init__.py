"""A view for each method: its tables, charts and items. It words a verdict, and decides none."""
