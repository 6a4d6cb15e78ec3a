"""Load tests: many real clients, and what they measured."""
