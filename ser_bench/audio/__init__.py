"""The one path from a file to samples: decode, prepare, augment."""
