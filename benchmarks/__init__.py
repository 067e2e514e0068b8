"""Timings, which are never tests. Run each as `python -m benchmarks.NAME`."""
