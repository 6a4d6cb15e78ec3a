"""Every page under a path, behind nginx with the configuration that the docs give."""

import re
import shutil
import subprocess
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.commands import ServerProcess, fogline_json, free_port, missing

SITE = Path(__file__).parents[2] / "deploy/nginx.conf"
AROUND = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{ access_log off; {temporary} server {{ listen 127.0.0.1:{port}; {location} }} }}"""


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    """The server, and its address through the proxy."""
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    nginx or missing("no nginx: apt install nginx-light")
    folder, port = tmp_path_factory.mktemp("proxy"), free_port()
    public = f"http://127.0.0.1:{port}/fogline"
    with ServerProcess(folder, "--advertise", public) as server:
        # The two changes that operations.md gives for serving under a path.
        location = re.search(r"location / \{.*?\}", SITE.read_text(), re.DOTALL)[0]
        location = location.replace("location /", "location /fogline/")
        location = location.replace("http://127.0.0.1:8750", f"{server.url}/")
        kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        temporary = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
        config = AROUND.format(port=port, location=location, temporary=temporary)
        (folder / "nginx.conf").write_text(config)
        with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
            try:
                transport = httpx.HTTPTransport(retries=8)
                with httpx.Client(transport=transport, trust_env=False) as client:
                    client.get(f"{public}/healthz").raise_for_status()
                yield server, public
            finally:
                proxy.kill()


def test_every_page_works_under_a_path(proxied, page):
    server, public = proxied
    flags = "--server", public, "--min-players", 1, "--tick-seconds", 0.1
    match = fogline_json("new", *flags, "--ticks", 0, "red", cwd=server.folder)
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.on("websocket", lambda socket: addresses.append(socket.url.replace("ws", "http", 1)))

    def note_links():
        addresses.extend(page.eval_on_selector_all("a[href]", "all => all.map(a => a.href)"))

    for link in (match["players"][0]["play_link"], match["watch_link"]):
        page.goto(link)
        expect(page.locator("#tick")).to_contain_text("Tick")
        note_links()
    page.wait_for_function("() => board.scene?.tick > 2")
    page.goto(public)
    admin = {"Authorization": f"Bearer {server.admin_token}"}
    httpx.post(f"{public}/api/matches/{match['id']}/stop", headers=admin, trust_env=False)
    row = page.locator(f"#match-{match['id']}")
    expect(row).to_contain_text("Finished")
    row.locator("a").click()
    expect(page.get_by_role("link", name=re.compile("replay", re.I)).first).to_be_visible()
    note_links()
    page.goto(f"{public}/matches/{match['id']}/replay/")
    page.wait_for_function("() => window.board?.scene")
    note_links()
    assert [address for address in addresses if not address.startswith(public)] == []


def test_what_is_shown_for_other_people_has_the_advertised_address(proxied, page):
    server, public = proxied
    page.goto(f"{server.url}/#token={server.admin_token}")
    page.get_by_role("button", name="Create match").click()
    expect(page.locator("input[readonly]").first).to_have_value(re.compile(f"^{public}/matches/"))
    assert page.url.startswith(f"{server.url}/matches/")


def test_a_ladders_pages_work_under_a_path(proxied, page):
    server, public = proxied
    admin = {"Authorization": f"Bearer {server.admin_token}"}
    ladder = {"name": "spring", "open": True}
    httpx.post(f"{public}/api/ladders", json=ladder, headers=admin, trust_env=False)
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(public)
    page.get_by_role("link", name=re.compile("^spring")).click()
    page.get_by_role("link", name="Enter your bot").click()
    page.get_by_label("Your bot's name").fill("ada")
    page.keyboard.press("Enter")
    url = f"{public.replace('http', 'ws', 1)}/ladders/spring/play"
    expect(page.locator(".command")).to_contain_text(f"--url {url}")
    page.get_by_role("link", name="ada").click()
    expect(page.get_by_text("It has never connected.")).to_be_visible()
    page.get_by_role("link", name="Wall screen").click()
    expect(page.locator(".invitation")).to_contain_text(f"{public}/ladders/spring/join")
    assert [address for address in addresses if not address.startswith(public)] == []
