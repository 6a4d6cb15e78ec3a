"""One match inside the caller's process: the server's own referee, over a log in memory."""
