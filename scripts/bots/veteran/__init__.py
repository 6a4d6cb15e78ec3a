"""`veteran`, a bot for every ruleset. Start reading at `bot.py`."""
