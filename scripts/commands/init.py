from importlib.resources import files
from pathlib import Path

import click

from fogline.scripts.common.files import file_errors
from fogline.scripts.common.runtime import say

# Each starter's file, what it is, and the argument that plays it.
_STARTERS = (
    ("bot.py", "Python, with Fogline's library", "bot.py"),
    ("stdio_bot.py", "Python, over stdin and stdout", '"mine=stdio:python stdio_bot.py"'),
    ("stdio_bot.js", "JavaScript, over stdin and stdout", '"mine=stdio:node stdio_bot.js"'),
)


@click.command(epilog="Example: fogline init my_bot")
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Write starter bots in Python and JavaScript.

    They go in FOLDER, or else here. A file that exists is left as it is.
    """
    with file_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for name, description, _ in _STARTERS:
        path = folder / name
        is_new = _create(path, (files("fogline.scripts.bots") / "starters" / name).read_bytes())
        say(f"Wrote {path}: {description}." if is_new else f"Kept {path}, which exists already.")
    place = "" if folder == Path() else f", in the folder {folder}"
    say(f"Choose one and play it{place}:")
    for *_, argument in _STARTERS:
        say(f"  fogline run --rules contest {argument} raider")


def _create(path: Path, content: bytes) -> bool:
    with file_errors(path):
        try:
            with path.open("xb") as file:
                file.write(content)
        except FileExistsError:
            return False
    return True
