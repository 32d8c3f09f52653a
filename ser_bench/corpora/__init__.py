"""One file a corpus. Each gives the same table of clips."""
