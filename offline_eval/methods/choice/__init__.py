"""Single-choice questions, as in AIR-Bench Foundation (Yang et al. 2024)."""
