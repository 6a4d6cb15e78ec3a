"""`master`, the strongest built-in bot. Start reading at `bot.py`."""
