"""Running matches on the event loop: their ticks, writes, recovery and connected clients."""
