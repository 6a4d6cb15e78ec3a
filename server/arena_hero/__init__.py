"""The Arena Hero API, as a translation onto Fogline's matches."""
