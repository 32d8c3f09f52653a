"""One file a kind of target: how it is encoded, fitted, scored and shown."""
