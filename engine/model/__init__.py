"""The world's state, the rules' numbers, plans and events."""
