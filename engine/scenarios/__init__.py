"""Starting positions read from JSON."""
