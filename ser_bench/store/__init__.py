"""The cache: features, what each recording holds, and checkpoints."""
