"""The listening port, and each HTTP connection up to the routes."""
