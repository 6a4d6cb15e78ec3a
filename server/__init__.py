"""The match server, and its replays. Only the names in `__init__.pyi` are public."""

import lazy_loader

# Each name loads on first use, so that a bot's process imports only what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
