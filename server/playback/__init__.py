"""Showing a finished match again, at whatever tick a socket asks for."""
