"""Response dispersion, after Simione (2024): which model knows a topic."""
