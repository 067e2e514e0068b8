"""What `lint`, `gemba` and `triage` find without a model."""
