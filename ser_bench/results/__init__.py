"""Run folders: their data files, out and in."""
