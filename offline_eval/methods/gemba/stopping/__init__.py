"""GEMBA in rounds, until a question is settled or the time is up."""
