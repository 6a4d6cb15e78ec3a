"""Fogline's websocket protocol, from the transport to each kind of session."""
