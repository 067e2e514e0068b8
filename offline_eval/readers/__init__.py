"""Read and check the files that users bring."""
