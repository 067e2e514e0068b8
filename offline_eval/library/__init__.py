"""Models on disk: find, pull, convert and quantize."""
