"""The four core types, components and their registry. Nothing here knows of YAML, results or the terminal."""
