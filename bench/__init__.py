"""Benchmarks of the engine and of a live server."""
