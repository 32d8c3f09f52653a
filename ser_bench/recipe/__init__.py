"""From YAML to validated, typed settings."""
