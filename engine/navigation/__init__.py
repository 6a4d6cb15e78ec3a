"""The planner. It reads a player's `Knowledge`, never the world, so it cannot see through fog."""
