"""Build a single-choice set from labelled data, as AIR-Bench's section 3.2 does."""
