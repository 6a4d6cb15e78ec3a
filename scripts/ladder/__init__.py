"""The commands' side of a ladder: playing on one, printing its ranking, and its demo."""
