"""One file a command. Each is also a function of `ser_bench`."""
