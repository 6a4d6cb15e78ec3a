"""The HTTP API and the browser's pages."""
