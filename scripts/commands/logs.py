import click

from fogline.scripts.common import options
from fogline.scripts.common.runtime import print_json, say
from fogline.scripts.ladder.author_client import Author, author_flags, local_time, print_indented
from fogline.scripts.terminal.results import CAUSES_IN_WORDS


@click.command(epilog="Example: fogline logs --url https://HOST/ladders/NAME")
@author_flags
@click.option("--entrant", help="With the admin token: whose logs to print.")
@options.as_json
def command(url: str, token: str | None, entrant: str | None, as_json: bool) -> None:
    """Print your hand-ins to a ladder, and your recent forfeits with their logs."""
    found = Author(url, token).hand_ins(entrant)
    if as_json:
        return print_json(found)
    for hand_in in reversed(found["hand_ins"]):
        state = f"version {hand_in['version']}" if hand_in["version"] else hand_in["status"]
        which = f"{hand_in['number']}, {hand_in['file_name']}, {local_time(hand_in['created_ms'])}"
        say(f"Hand-in {which}: {hand_in['error'] or state}.")
        print_indented(hand_in["output"])
    for forfeit in reversed(found["forfeits"]):
        why = forfeit["what"] or CAUSES_IN_WORDS[forfeit["cause"]]
        when = f"{local_time(forfeit['finished_ms'])}, version {forfeit['version']}"
        say(f"Forfeited match {forfeit['match']}, {when} ({forfeit['cause']}): it {why}.")
        print_indented(forfeit["log"])
    return None if found["forfeits"] else say(f"{found['name']} has forfeited no match.")
