"""A bot's files as they were at one moment: read from a folder or a zip, built, and unpacked."""
