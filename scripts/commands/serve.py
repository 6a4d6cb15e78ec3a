import asyncio
import contextlib
import logging
import os
from typing import Any

import click
import msgspec
import structlog

from fogline.scripts.common import options
from fogline.scripts.common.admin_client import TOKEN_FILE, saved_token
from fogline.scripts.common.files import file_errors
from fogline.scripts.common.runtime import Failure, collect_garbage_rarely, run, start_logging
from fogline.scripts.embedded_server import serving
from fogline.scripts.ladder.hand_in_runner import SandboxedHandIns
from fogline.scripts.players.sandbox.bubblewrap import Sandbox
from fogline.server import Limits
from fogline.server.tokens import new_token

log = structlog.get_logger()


@click.command(
    epilog="Each flag can be set as FOGLINE_<FLAG>. Example: fogline serve --host 0.0.0.0",
    context_settings={"auto_envvar_prefix": "FOGLINE"},
)
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=options.DEFAULT_PORT)
@click.option(
    "--db",
    default="fogline.db",
    help="A SQLite file, or a PostgreSQL address that several servers share.",
)
@click.option("--admin-token", help=f"[default: made once, and kept in {TOKEN_FILE}]")
@click.option(
    "--advertise", metavar="URL", help="The base of links.  [default: the request's host]"
)
@click.option(
    "--node-url",
    metavar="URL",
    help="Where other servers and Dask workers reach this one.  [default: --advertise]",
)
@click.option("--cluster", metavar="tcp://HOST:8786", help="Run hand-ins on these Dask workers.")
@click.option(
    "--jobs", type=click.IntRange(1), help="Hand-ins' matches at once here.  [default: the cores]"
)
@click.option(
    "--sandbox-memory-mb",
    type=click.IntRange(64, 2**20),
    default=Sandbox.memory_mb,
    help="The memory of each hand-in.",
)
@options.flags_of(Limits, prefix="limit_", from_environment=True)
def command(admin_token: str | None, **flags: Any) -> None:
    """Host matches, until Ctrl-C or SIGTERM."""
    start_logging(logging.INFO)
    collect_garbage_rarely()
    settings = {name: flags.pop(name) for name in ("host", "port", "db", "advertise", "node_url")}
    for url in filter(None, (settings["advertise"], settings["node_url"])):
        if not url.startswith(("http://", "https://")):
            raise Failure(f"an address must start with http:// or https://, unlike {url}")
    sandbox = Sandbox(flags.pop("sandbox_memory_mb"))
    hand_ins = SandboxedHandIns(flags.pop("cluster"), flags.pop("jobs"), sandbox)
    try:
        limits = msgspec.convert(options.given(**flags), Limits)
    except msgspec.ValidationError as error:
        raise Failure(f"a limit will not do: {options.with_flags(str(error))}") from None
    with contextlib.suppress(KeyboardInterrupt):
        run(_serve(admin_token, hand_ins, limits=limits, **settings))
    log.info("stopped")


async def _serve(given_token: str | None, hand_ins: SandboxedHandIns, **settings: Any) -> None:
    known_token = given_token or saved_token()
    token = known_token or new_token()
    starting = serving(admin_token=token, hand_ins=hand_ins, **settings)
    async with contextlib.aclosing(hand_ins), starting as (server, _):
        if not known_token:
            _save_token(token)
        log.info(
            "listening",
            url=server.url,
            lobby=(settings["advertise"] or server.url).rstrip("/") + "/",
            admin_token_in="flag" if given_token else str(TOKEN_FILE),
        )
        await asyncio.Event().wait()


def _save_token(token: str) -> None:
    with file_errors(TOKEN_FILE):
        TOKEN_FILE.unlink(missing_ok=True)
        descriptor = os.open(TOKEN_FILE, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600)
        with os.fdopen(descriptor, "w") as file:
            file.write(token + "\n")
