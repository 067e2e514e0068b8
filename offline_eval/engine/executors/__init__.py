"""Where planned batches go: to a local worker, to a cluster, or nowhere in a dry run."""
