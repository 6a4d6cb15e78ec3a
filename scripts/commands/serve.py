import asyncio
import contextlib
import logging
import os
from typing import Any

import click
import msgspec
import structlog

from fogline.scripts import options
from fogline.scripts.admin import TOKEN_FILE, saved_token
from fogline.scripts.files import naming
from fogline.scripts.hosting import serving
from fogline.scripts.runtime import Failure, collect_garbage_rarely, run, start_logging
from fogline.server import Limits
from fogline.server.tokens import new_token

log = structlog.get_logger()


@click.command(
    epilog="Each flag can be set as FOGLINE_<FLAG>. Example: fogline serve --host 0.0.0.0",
    context_settings={"auto_envvar_prefix": "FOGLINE"},
)
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=options.DEFAULT_PORT)
@click.option("--db", default="fogline.db", help="The SQLite file that keeps the matches.")
@click.option("--admin-token", help=f"[default: made once, and kept in {TOKEN_FILE}]")
@click.option(
    "--advertise", metavar="URL", help="The base of links.  [default: the request's host]"
)
@options.flags_of(Limits, prefix="limit_", from_environment=True)
def command(
    host: str, port: int, db: str, admin_token: str | None, advertise: str | None, **limits: Any
) -> None:
    """Host matches, until Ctrl-C or SIGTERM."""
    start_logging(logging.INFO)
    collect_garbage_rarely()
    if advertise and not advertise.startswith(("http://", "https://")):
        raise Failure(f"--advertise must start with http:// or https://, unlike {advertise}")
    try:
        checked = msgspec.convert(options.given(**limits), Limits)
    except msgspec.ValidationError as error:
        raise Failure(f"a limit will not do: {error}") from None
    with contextlib.suppress(KeyboardInterrupt):
        run(_serve(admin_token, host=host, port=port, db=db, advertise=advertise, limits=checked))
    log.info("stopped")


async def _serve(given_token: str | None, **settings: Any) -> None:
    known_token = given_token or saved_token()
    token = known_token or new_token()
    async with serving(admin_token=token, **settings) as server:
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
    with naming(TOKEN_FILE):
        TOKEN_FILE.unlink(missing_ok=True)
        descriptor = os.open(TOKEN_FILE, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600)
        with os.fdopen(descriptor, "w") as file:
            file.write(token + "\n")
