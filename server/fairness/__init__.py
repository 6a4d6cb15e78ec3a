"""Shares the server's time among its clients, so that none can hold up a live match."""
