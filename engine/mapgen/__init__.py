"""The terrain generators. Each has a version, because replays depend on its output."""
