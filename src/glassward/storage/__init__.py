"""Data and runs in an S3-compatible store, for nodes that share no disk."""
