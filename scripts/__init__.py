"""The `fogline` command. It has no Python API: use `fogline.protocol` and `fogline.server`."""

__all__: list[str] = []
