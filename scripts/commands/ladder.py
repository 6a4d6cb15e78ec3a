from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click
from msgspec.structs import fields

from fogline.engine.custom_rules import rules_from
from fogline.scripts.bots import BUILT_IN, HOUSE_BOTS
from fogline.scripts.common import options
from fogline.scripts.common.admin_client import Admin, bot_command
from fogline.scripts.common.files import file_errors
from fogline.scripts.common.output_files import FileKind, check_output
from fogline.scripts.common.runtime import Failure, print_json, run, say
from fogline.scripts.ladder.ranking import print_ranking, ranking_as_csv
from fogline.scripts.ladder.trial import sdk_advice
from fogline.server.ladder.settings import DEFAULTS, TIME_BANK, LadderRequest
from fogline.server.match.settings_request import SettingsRequest

_SETTINGS = (
    *("tick_seconds", "pacing", "grace_seconds", "time_bank_seconds", "time_increment_seconds"),
    *("starting_units", "map_radius", "spectator_delay"),
)
"""The match settings whose flags mean the same as in `fogline new`."""
_SETTINGS_DEFAULTS = {
    field.name: (DEFAULTS | TIME_BANK).get(field.name, field.default)
    for field in fields(SettingsRequest)
    if field.name in _SETTINGS
}
_LADDER_DEFAULTS = LadderRequest("")
_COUNT = click.IntRange(1)


@dataclass(frozen=True)
class _Server:
    url: str
    admin_token: str | None

    def ask(self, method: str, *path: str, body: object = None) -> Any:
        """`path` follows `/api/ladders`. Reading needs no token."""

        async def request() -> Any:
            async with Admin(self.url, self.admin_token, needs_token=method != "GET") as admin:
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
@click.option("--open", "is_open", is_flag=True, help="Anyone may sign up.")
@click.option("--invitation", metavar="CODE", help="With --open: signing up needs this code.")
@click.option(
    "--house-bots",
    metavar="BOT,...",
    default=",".join(HOUSE_BOTS),
    help=f"Any of {', '.join(BUILT_IN)}; or none.",
)
@click.option(
    "--max-matches", type=_COUNT, default=_LADDER_DEFAULTS.max_matches, help="Matches at once."
)
@click.option(
    "--max-entrants",
    type=_COUNT,
    default=_LADDER_DEFAULTS.max_entrants,
    help="With --open: refuse more sign-ups. You can still add entrants.",
)
@options.rules_flag(DEFAULTS["rules"], takes_match=True)
@click.option("--ticks", type=_COUNT, default=DEFAULTS["ticks"], help="The length of each match.")
@click.option("--max-players", default=2, help="The seats of each match.")
@click.option(
    "--absent-seconds",
    type=options.Number(),
    default=DEFAULTS["absent_seconds"],
    help="A player who is away this long forfeits.",
)
@options.flags_of(SettingsRequest, defaults=_SETTINGS_DEFAULTS)
@options.as_json
def create(server: _Server, is_open: bool, house_bots: str, as_json: bool, **flags: Any) -> None:
    """Start a ladder."""
    own = {key: flags.pop(key) for key in ("name", "invitation", "max_matches", "max_entrants")}
    bots = [] if house_bots == "none" else house_bots.replace(",", " ").split()
    body = options.given(**own, open=is_open, house_bots=bots, settings=options.given(**flags))
    ladder = server.ask("POST", body=body)
    if as_json:
        return print_json(ladder)
    name, page, code = ladder["name"], ladder["url"], own["invitation"]
    with_code = f"#code={quote(code, safe='')}" if code else ""
    sign_up = f"{page}/join{with_code}"
    rules = rules_from(flags["rules"] or DEFAULTS["rules"])
    return say(
        f"The ladder {name} is running.",
        "",
        f"  Ranking:  {page}",
        f"  Wall:     {page}/wall{with_code}",
        f"  Sign-up:  {sign_up if is_open else f'fogline ladder add {name} ENTRANT...'}",
        "",
        sdk_advice(rules.name, rules.base),
    )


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
@click.argument("entrants", metavar="ENTRANT...", nargs=-1, required=True)
@options.as_json
def add(server: _Server, name: str, entrants: tuple[str, ...], as_json: bool) -> None:
    """Sign entrants up, and print the command for each."""
    for done, entrant in enumerate(entrants):
        try:
            signed_up = server.ask("POST", name, "entrants", body={"name": entrant})
        except Failure as failure:
            if skipped := entrants[done + 1 :]:
                raise Failure(f"{failure}. Not signed up either: {' '.join(skipped)}") from None
            raise
        _print_token(signed_up, as_json)  # It is shown once, and the next name may fail.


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
    return say(f"Play as {entrant['name']}:", f"  {bot_command(entrant)}")


@_subcommand("remove spring ada")
@click.argument("name")
@click.argument("entrant")
def remove(server: _Server, name: str, entrant: str) -> None:
    """Take an entrant out of the ranking, for good."""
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
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="[default: stdout]")
def export(server: _Server, name: str, out: Path | None) -> None:
    """Write the ranking as CSV."""
    content = ranking_as_csv(server.ask("GET", name))
    if out is None:
        click.echo(content, nl=False)
    else:
        check_output(out, FileKind.LADDER_RANKING)
        with file_errors(out):
            out.write_bytes(content)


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
@options.as_json
def close(server: _Server, name: str, as_json: bool) -> None:
    """End a ladder for good, and print the final ranking. Matches under way are void."""
    (print_json if as_json else print_ranking)(server.ask("POST", name, "close"))


@_subcommand("prune spring --keep 1000")
@click.argument("name")
@click.option("--keep", type=click.IntRange(0), required=True, help="The newest replays to keep.")
def prune(server: _Server, name: str, keep: int) -> None:
    """Delete old replays. Results and ratings stay."""
    say(f"Replays deleted: {server.ask('POST', name, 'prune', body={'keep': keep})['pruned']:,}.")
