"""Hold saved results against each other. Nothing here needs a model."""
