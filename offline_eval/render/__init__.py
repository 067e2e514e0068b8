"""Tables and files, drawn from Results alone."""
