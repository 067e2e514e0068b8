"""Looking after an install: `doctor`, `cache` and `models`. Not part of the public API."""
