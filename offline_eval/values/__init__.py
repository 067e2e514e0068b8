"""What the layers hand to each other."""
