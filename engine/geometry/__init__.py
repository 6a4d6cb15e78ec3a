"""Cells, square and hex grids, and the chunks that hold them."""
