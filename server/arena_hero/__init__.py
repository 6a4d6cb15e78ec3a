"""The gateway: Arena Hero's API, translated onto Fogline's matches."""
