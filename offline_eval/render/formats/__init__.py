"""Draw any view in a terminal, a document, a data file or a web page."""
