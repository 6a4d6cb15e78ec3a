"""The Python clients that play and watch."""
