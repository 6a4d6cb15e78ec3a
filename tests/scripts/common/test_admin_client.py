"""Where the admin token that is saved in a folder goes."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from fogline.scripts.common.admin_client import TOKEN_FILE, Admin, bot_command
from fogline.scripts.common.runtime import Failure
from fogline.server import serve
from tests.commands import free_port

TOKEN = "the-saved-token"


@pytest.fixture(autouse=True)
def saved_token(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TOKEN_FILE.write_text(f"{TOKEN}\n")


async def create_match(url):
    async with Admin(url, None) as admin:
        return await admin.create({"ticks": 5})


@asynccontextmanager
async def relay(port, to_port):
    """Passes each connection on, and gives all that clients sent."""
    heard = bytearray()

    async def copy(reader, writer, seen):
        while data := await reader.read(2**16):
            seen += data
            writer.write(data)
        writer.close()

    async def handle(reader, writer):
        answers, requests = await asyncio.open_connection("127.0.0.1", to_port)
        await asyncio.gather(copy(reader, requests, heard), copy(answers, writer, bytearray()))

    async with await asyncio.start_server(handle, "127.0.0.1", port):
        yield heard


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
async def test_it_goes_to_its_own_server_by_any_name(encoding):
    TOKEN_FILE.write_text(f"{TOKEN}\r\n", encoding)
    async with serve(admin_token=TOKEN) as server:
        match = await create_match(server.url.replace("http://127.0.0.1", "localhost"))
    assert match["settings"]["ticks"] == 5


@pytest.mark.parametrize("token_behind", [TOKEN, "another"])
async def test_it_goes_to_no_other_server_even_one_that_asks_its_own(token_behind):
    own, other = free_port(), free_port()
    async with serve(port=own, admin_token=token_behind), relay(other, own) as heard:
        with pytest.raises(Failure, match="has not proved"):
            await create_match(f"127.0.0.1:{other}")
    assert heard
    assert TOKEN.encode() not in heard


async def test_it_goes_through_the_proxy_that_its_server_advertises():
    own, proxy = free_port(), free_port()
    url = f"http://localhost:{proxy}/"
    async with serve(port=own, admin_token=TOKEN, advertise=url), relay(proxy, own):
        assert (await create_match(url))["settings"]["ticks"] == 5


async def test_only_who_has_the_token_gets_a_proof():
    async with serve() as server, Admin(server.url, None, needs_token=False) as anyone:
        with pytest.raises(Failure, match="UNAUTHORIZED"):
            await anyone.request("GET", "/api/server/proof?nonce=1&signature=%C3%A9")


@pytest.mark.parametrize(
    ("platform", "start"),
    [("linux", "FOGLINE_TOKEN=ab12"), ("win32", "$env:FOGLINE_TOKEN='ab12';")],
)
def test_a_printed_command_has_its_token_in_the_environment(platform, start, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        command = bot_command({"url": "ws://host/play", "token": "ab12"})
    assert command == f"{start} fogline bot BOT --url ws://host/play"
