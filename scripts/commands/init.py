from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

import click

from fogline.scripts.common.files import file_errors
from fogline.scripts.common.runtime import say

# Each starter's file or folder, what it is, and the argument that plays it.
_STARTERS = (
    ("bot.py", "Python, with Fogline's library", "bot.py"),
    ("stdio_bot.py", "Python, over stdin and stdout", '"mine=stdio:python stdio_bot.py"'),
    ("stdio_bot.js", "JavaScript, over stdin and stdout", '"mine=stdio:node stdio_bot.js"'),
    ("cpp_bot", "C++, as a folder that Fogline builds with g++", "cpp_bot"),
)


@click.command(epilog="Example: fogline init my_bot")
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Write starter bots in Python, JavaScript and C++.

    They go in FOLDER, or else here. A file or folder that exists is left as it is.
    """
    with file_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for name, description, _ in _STARTERS:
        path = folder / name
        is_new = _copy(files("fogline.scripts.bots") / "starters" / name, path)
        say(f"Wrote {path}: {description}." if is_new else f"Kept {path}, which exists already.")
    place = "" if folder == Path() else f", in the folder {folder}"
    say(f"Choose one and play it{place}:")
    for *_, argument in _STARTERS:
        say(f"  fogline run --rules contest {argument} raider")


def _copy(starter: Traversable, path: Path) -> bool:
    """Nothing is added to a folder that exists, since it may be another bot."""
    with file_errors(path):
        try:
            if starter.is_dir():
                path.mkdir()
                for part in starter.iterdir():
                    _copy(part, path / part.name)
            else:
                with path.open("xb") as file:
                    file.write(starter.read_bytes())
        except FileExistsError:
            return False
    return True
