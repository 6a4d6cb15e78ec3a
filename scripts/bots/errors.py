from fogline.scripts.common.runtime import Failure


class BotError(Failure):
    """A bot cannot be loaded, or has crashed. A bot file's own exception is the `__cause__`."""
