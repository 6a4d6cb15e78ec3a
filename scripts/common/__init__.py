"""What several commands share."""


class Failure(Exception):
    """Ends the command with this message on one line, and a non-zero status."""
