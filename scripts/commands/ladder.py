import sys
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from fogline.engine.custom_rules import rules_from
from fogline.engine.text import printable
from fogline.scripts.common import options
from fogline.scripts.common.admin_client import Admin, bot_command
from fogline.scripts.common.files import file_errors
from fogline.scripts.common.output_files import FileKind, check_output
from fogline.scripts.common.runtime import Failure, print_json, run, say
from fogline.scripts.ladder.author_client import local_time
from fogline.scripts.ladder.exported_code import export_code
from fogline.scripts.ladder.flags import ladder_flags, request_of
from fogline.scripts.ladder.ranking import print_ranking, ranking_as_csv, with_roster
from fogline.scripts.ladder.roster_file import read_roster
from fogline.scripts.ladder.trial import sdk_advice
from fogline.server.ladder.settings import DEFAULTS

_out = click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="[default: stdout]"
)
_yes = click.option("--yes", is_flag=True, help="Do not ask first.")


@dataclass(frozen=True)
class _Server:
    url: str
    admin_token: str | None

    def ask(self, method: str, *path: str, body: object = None) -> Any:
        """`path` follows `/api/ladders`. Reading a list or a ladder needs no token."""
        needs_token = method != "GET" or len(path) > 1

        async def request() -> Any:
            async with Admin(self.url, self.admin_token, needs_token) as admin:
                return await admin.ladder(method, *path, body=body)

        return run(request())


@click.group(epilog="Example: fogline ladder create spring --open")
def command() -> None:
    """Run a ladder, which matches and rates bots all day."""


def _subcommand(example: str) -> Callable[[Callable[..., None]], click.Command]:
    """`example` starts with the subcommand's name. Its function gets a `_Server` first."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @command.command(example.split()[0], epilog=f"Example: fogline ladder {example}")
        @options.server
        @options.admin_token
        @wraps(function)
        def subcommand(server: str, admin_token: str | None, **arguments: Any) -> None:
            function(_Server(server, admin_token), **arguments)

        return subcommand

    return decorate


@_subcommand("create spring --open --invitation oak")
@click.argument("name")
@ladder_flags
@options.as_json
def create(server: _Server, as_json: bool, **flags: Any) -> None:
    """Start a ladder."""
    ladder = server.ask("POST", body=request_of(flags, "house_bots"))
    if as_json:
        return print_json(ladder)
    name, page, code = ladder["name"], ladder["url"], flags["invitation"]
    with_code = f"#code={quote(code, safe='')}" if code else ""
    adding = f"fogline ladder add {name} ENTRANT..., or with --roster FILE.csv"
    rules = rules_from(flags["rules"] or DEFAULTS["rules"])
    return say(
        f"The ladder {name} is running.",
        "",
        f"  Ranking:  {page}",
        f"  Wall:     {page}/wall{with_code}",
        f"  Sign-up:  {f'{page}/join{with_code}' if ladder['open'] else adding}",
        "",
        _hand_in_state(ladder) if ladder["hosted"] else sdk_advice(rules.name, rules.base),
    )


@_subcommand("set spring --hand-in-until '2027-02-01 18:00'")
@click.argument("name")
@ladder_flags
@options.as_json
def change(server: _Server, name: str, as_json: bool, **flags: Any) -> None:
    """Change a ladder, and keep every token.

    What you leave out stays as it is: the defaults below are those of `create`.
    New rules make all ratings uncertain again.
    """
    if (changes := request_of(flags)) == {"settings": {}}:
        raise Failure("give a flag to change; `fogline ladder set --help` lists them")
    ladder = server.ask("PATCH", name, body=changes)
    if as_json:
        return print_json(ladder)
    lines = [f"The ladder {name} is changed. Matches under way end as they began."]
    return say(*lines, *([_hand_in_state(ladder)] if ladder["hosted"] else []))


def _hand_in_state(ladder: dict[str, Any]) -> str:
    if not (until := ladder["hand_in_until"]):
        return "It takes hand-ins, with no deadline."
    return f"Hand-ins close at {local_time(1000 * datetime.fromisoformat(until).timestamp())}."


@_subcommand("list")
@options.as_json
def list_all(server: _Server, as_json: bool) -> None:
    """List the server's ladders."""
    found = server.ask("GET")
    if as_json:
        return print_json(found)
    line = "{name}: {status}, {entrants:,} entrants, {matches:,} rated matches. {url}"
    return say(*[line.format_map(each) for each in found["ladders"]] or ["There is no ladder."])


@_subcommand("add spring ada lin")
@click.argument("name")
@click.argument("entrants", metavar="[ENTRANT]...", nargs=-1)
@click.option("--roster", type=Path, help="Add everyone in this CSV file, and write their links.")
@click.option("--column", help="The roster's heading for logins.  [default: login, or the like]")
@_out
@options.as_json
def add(
    server: _Server, name: str, entrants: tuple[str, ...], as_json: bool, **roster_flags: Any
) -> None:
    """Sign entrants up, and print the link and the command for each."""
    if roster_flags["roster"] and not entrants:
        return _add_roster(server, name, as_json, **roster_flags)
    if not entrants or any(roster_flags.values()):
        raise Failure("give either ENTRANT..., or --roster with any --column and --out")
    for done, entrant in enumerate(entrants):
        try:
            signed_up = server.ask("POST", name, "entrants", body={"name": entrant})
        except Failure as failure:
            if skipped := entrants[done + 1 :]:
                raise Failure(f"{failure}. Not signed up either: {' '.join(skipped)}") from None
            raise
        _print_token(signed_up, as_json)  # It is shown once, and the next name may fail.
    return None


def _add_roster(
    server: _Server, name: str, as_json: bool, roster: Path, column: str | None, out: Path | None
) -> None:
    people = read_roster(roster, column)
    if out:
        check_output(out, FileKind.LINKS)
    body = {"entrants": [{"login": login, "columns": columns} for login, columns in people]}
    answer = server.ask("POST", name, "roster", body=body)
    entrants = answer["entrants"]
    columns = {each["name"]: cells for each, (_, cells) in zip(entrants, people, strict=True)}
    if out or not as_json:
        _write(with_roster(["name", "link"], entrants, columns), out)
    if as_json:
        print_json(answer)
    say(f"New entrants: {answer['added']}, of {len(people)} in the roster.", err=True)
    if unknown := [each["name"] for each in entrants if not each["link"]]:
        say(f"No link for those with another token, or removed: {', '.join(unknown)}.", err=True)


def _write(content: bytes, out: Path | None) -> None:
    """A new file is for its owner alone, since it may hold tokens or a roster."""
    if out is None:
        return click.echo(content, nl=False)
    with file_errors(out):
        out.touch(0o600)
        out.write_bytes(content)
    return None


def _confirm(question: str, yes: bool) -> None:
    if not yes and sys.stdin.isatty() and not click.confirm(printable(question), err=True):
        raise Failure("nothing was changed")


@_subcommand("renew spring ada")
@click.argument("name")
@click.argument("entrant")
@options.as_json
def renew(server: _Server, name: str, entrant: str, as_json: bool) -> None:
    """Replace an entrant's token. Its rating stays."""
    _print_token(server.ask("POST", name, "entrants", entrant, "token"), as_json)


def _print_token(entrant: dict[str, str], as_json: bool) -> None:
    if as_json:
        return print_json(entrant)
    name, link = entrant["name"], entrant["link"]
    return say(f"Play as {name}:", f"  {bot_command(entrant)}", f"  Personal page: {link}")


@_subcommand("remove spring ada lin")
@click.argument("name")
@click.argument("entrants", metavar="ENTRANT...", nargs=-1, required=True)
@_yes
def remove(server: _Server, name: str, entrants: tuple[str, ...], yes: bool) -> None:
    """Take entrants out of the ranking, for good. After the close, they show as disqualified."""
    known = {row["name"] for row in server.ask("GET", name)["ranking"]}
    if unknown := [entrant for entrant in entrants if entrant not in known]:
        raise Failure(f"UNKNOWN_ENTRANT: {name} has no {', '.join(unknown)}. Nobody was removed")
    _confirm(f"Remove {', '.join(entrants)} from {name} for good?", yes)
    for entrant in dict.fromkeys(entrants):
        server.ask("DELETE", name, "entrants", entrant)
        say(f"Removed {entrant}. Its rivals keep their results.")


@_subcommand("show spring")
@click.argument("name")
@options.as_json
def show(server: _Server, name: str, as_json: bool) -> None:
    """Print the ranking."""
    (print_json if as_json else print_ranking)(server.ask("GET", name))


@_subcommand("export spring --out ranking.csv")
@click.argument("name")
@_out
@click.option("--code", type=Path, metavar="FOLDER", help="Write each entrant's last hand-in here.")
def export(server: _Server, name: str, out: Path | None, code: Path | None) -> None:
    """Write the ranking as CSV, with the roster's columns, or the code for a final."""

    async def write_code(folder: Path) -> None:
        async with Admin(server.url, server.admin_token) as admin:
            await export_code(admin, name, folder)

    if out:
        check_output(out, FileKind.LADDER_RANKING)
    if code:
        run(write_code(code))
    if out or not code:
        ladder, roster = server.ask("GET", name), {}
        try:
            roster = server.ask("GET", name, "roster")
        except Failure as failure:
            say(f"Any roster's columns are left out: {failure}.", err=True)
        _write(ranking_as_csv(ladder, roster), out)


@_subcommand("pause spring")
@click.argument("name")
def pause(server: _Server, name: str) -> None:
    """Make no new matches. Those under way still count."""
    server.ask("POST", name, "pause")
    say(f"The ladder {name} is paused. Matches under way still count.")


@_subcommand("resume spring")
@click.argument("name")
def resume(server: _Server, name: str) -> None:
    """Make matches again."""
    server.ask("POST", name, "resume")
    say(f"The ladder {name} is running.")


@_subcommand("close spring")
@click.argument("name")
@_yes
@options.as_json
def close(server: _Server, name: str, yes: bool, as_json: bool) -> None:
    """End a ladder for good, and print the final ranking. Matches under way are void."""
    _confirm(f"Close {name} for good?", yes)
    (print_json if as_json else print_ranking)(server.ask("POST", name, "close"))


@_subcommand("prune spring --keep 1000")
@click.argument("name")
@click.option("--keep", type=click.IntRange(0), required=True, help="The newest replays to keep.")
def prune(server: _Server, name: str, keep: int) -> None:
    """Delete old replays. Results and ratings stay."""
    say(f"Replays deleted: {server.ask('POST', name, 'prune', body={'keep': keep})['pruned']:,}.")
