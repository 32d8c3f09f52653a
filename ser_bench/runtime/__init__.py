"""Parallel work, memory, compiled kernels and safe writes."""
