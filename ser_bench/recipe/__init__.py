"""From YAML to the core types."""
