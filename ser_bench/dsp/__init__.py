"""Signal processing that extractors share."""
