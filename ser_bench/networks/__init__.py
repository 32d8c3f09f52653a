"""Everything that imports torch. Components import these modules only when they run."""
