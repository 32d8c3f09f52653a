"""The page, the figures and the tables that people read."""
