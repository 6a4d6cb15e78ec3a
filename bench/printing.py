"""How a benchmark's rows are printed."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table


def print_section(title: str, headings_and_rows: Iterable[Sequence[object]]) -> None:
    """The title comes first, since the rows may take minutes."""
    console = Console(highlight=False, markup=False, width=160)
    console.print(f"\n{title}", style="bold")
    headings, *rows = headings_and_rows
    table = Table(*map(str, headings), box=box.MARKDOWN)
    for row in rows:
        table.add_row(*(f"{cell:,.2f}" if isinstance(cell, float) else str(cell) for cell in row))
    console.print(table)
