"""What the shipped heads are fitted on, and how they are tested."""
