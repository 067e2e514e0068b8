"""Read test sets, tables of systems, ratings and glossaries."""
