"""Runs requests on a GGUF model: plan, decode in a worker, keep in the journal."""
