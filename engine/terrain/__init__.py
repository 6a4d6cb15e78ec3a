"""The ground of a map, its resources, and lines of sight across it."""
