"""What a player or a spectator may see of the world."""
