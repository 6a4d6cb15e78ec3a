import asyncio
import tomllib
from itertools import count

import pytest
import pytest_asyncio

from tests.live import running

pytestmark = pytest.mark.asyncio(loop_scope="module")
NUMBERS = count()
SMALL_MAP = {"rules": {"base": "contest", "map": {"radius": 8, "start_distance": 5}}}


async def idle(_url, _token):
    await asyncio.Event().wait()


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def live():
    async with running(bots={"idle": idle}, limits={"joins_per_second": 1000}) as server:
        yield server


async def new_ladder(live, **body):
    """Returns its path."""
    name = f"class-{next(NUMBERS)}"
    response = await live.admin.post("/api/ladders", json={"name": name} | body)
    assert response.status_code == 201, response.text
    return f"/api/ladders/{name}"


def sign_up(client, ladder, name, **body):
    return client.post(f"{ladder}/entrants", json={"name": name} | body)


def refusal(response):
    return response.status_code, response.json()["error"]


def bearer(entrant):
    return {"Authorization": f"Bearer {entrant.json()['token']}"}


async def test_a_ladder_plays_secret_duels_of_contest_by_default(live):
    ladder = (await live.public.get(await new_ladder(live))).json()
    expected = {"rules": "contest", "pacing": "lockstep", "min_players": 2, "max_players": 2}
    assert ladder["settings"].items() >= (expected | {"public_standings": False}).items()
    assert ladder["settings"]["spectator_delay"] is None
    assert "seed" not in ladder["settings"]
    assert (ladder["status"], ladder["open"], ladder.pop("ranking")) == ("running", False, [])
    assert ladder.pop("disqualified") == []
    assert ladder in (await live.public.get("/api/ladders")).json()["ladders"]


@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        ({"name": "Класс"}, "INVALID_NAME", "a-z"),
        ({"name": "a/b"}, "INVALID_NAME", "a-z"),
        ({"house_bots": ["nobody"]}, "UNKNOWN_BOT", "idle"),
        ({"invitation": "code"}, "INVALID_SETTINGS", "`open`"),
        ({"invitation": " ", "open": True}, "INVALID_SETTINGS", "empty"),
        ({"settings": {"ticks": 0}}, "INVALID_SETTINGS", "`ticks`"),
        ({"settings": {"open": True}}, "INVALID_SETTINGS", "`open`"),
        ({"settings": {"forfeits": False}}, "INVALID_SETTINGS", "`forfeits`"),
        ({"settings": {"max_players": 6}}, "INVALID_SETTINGS", "`max_players`: the contest"),
        ({"settings": {"max_players": 1}}, "INVALID_SETTINGS", "`max_players`"),
        ({"settings": {"max_players": "two"}}, "INVALID_SETTINGS", "`max_players`"),
        ({"settings": {"min_players": 2, "max_players": 3}}, "INVALID_SETTINGS", "equal"),
        ({"settings": {"rules": "chess"}}, "INVALID_SETTINGS", "chess"),
        ({"settings": SMALL_MAP | {"starting_units": 63}}, "INVALID_SETTINGS", "room"),
        ({"max_matches": 0}, "MALFORMED", "max_matches"),
        ({"colour": "red"}, "MALFORMED", "colour"),
    ],
)
async def test_a_bad_ladder_is_refused_with_its_cause(live, body, code, cause):
    response = await live.admin.post("/api/ladders", json={"name": "refused"} | body)
    assert refusal(response) == (400, code)
    assert cause in response.json()["message"]
    assert refusal(await live.public.get("/api/ladders/refused")) == (404, "UNKNOWN_LADDER")


@pytest.mark.parametrize(
    "settings",
    [
        {"pacing": "deadline"},
        {"max_players": 4},
        {"min_players": 3},
        {"time_bank_seconds": None},
        {"spectator_delay": 20},
    ],
)
async def test_the_defaults_give_way_to_other_settings(live, settings):
    shown = (await live.public.get(await new_ladder(live, settings=settings))).json()["settings"]
    assert shown.items() >= settings.items()
    assert shown["min_players"] == shown["max_players"]


async def test_a_ladder_takes_units_that_fit_and_whole_numbers_with_a_point(live):
    path = await new_ladder(live, max_matches=4.0, settings=SMALL_MAP | {"starting_units": 40.0})
    ladder = (await live.public.get(path)).json()
    assert (ladder["max_matches"], ladder["settings"]["starting_units"]) == (4, 40)


async def test_a_double_click_makes_one_ladder_and_one_entrant(live):
    body = {"name": "twice", "house_bots": ["idle"]}
    made = await asyncio.gather(*(live.admin.post("/api/ladders", json=body) for _ in range(4)))
    signed = await asyncio.gather(*(sign_up(live.admin, "/api/ladders/twice", "ada") for _ in made))
    for answers in (made, signed):
        assert sorted(answer.status_code for answer in answers) == [201, 409, 409, 409]
        assert {answer.json().get("error") for answer in answers} == {None, "NAME_TAKEN"}


async def test_a_sign_up_gives_a_token_and_a_row_in_the_ranking(live):
    ladder = await new_ladder(live, open=True, house_bots=["idle"])
    entrant = (await sign_up(live.public, ladder, "ada")).json()
    url = f"ws://127.0.0.1:{live.port}{ladder.removeprefix('/api')}/play"
    assert entrant == {
        "name": "ada",
        "token": entrant["token"],
        "url": url,
        "link": entrant["link"],
    }
    assert entrant["link"].endswith(f"/entrants/ada#token={entrant['token']}")
    ada, house = (await live.public.get(ladder)).json()["ranking"]
    totals = dict.fromkeys(["matches", "wins", "losses", "draws", "forfeits"], 0)
    flags = {"online": False, "house": False, "version": 1, "removed": None}
    unrated = dict.fromkeys(["rank", "ranked_as", "rating", "uncertainty"])
    assert ada == {"name": "ada", "hosted": False, **unrated, **totals, **flags}
    assert (house["name"], house["rank"], house["house"]) == ("idle", None, True)
    empty = {"last_seen_ms": None, "history": [], "head_to_head": [], "results": [], "next": None}
    assert (await live.public.get(f"{ladder}/entrants/ada")).json() == ada | empty
    assert refusal(await sign_up(live.public, ladder, "idle")) == (409, "NAME_TAKEN")
    assert refusal(await live.admin.post(f"{ladder}/entrants/idle/token")) == (409, "HOUSE_BOT")


@pytest.mark.parametrize("name", ["<b>ada</b>", "=1+1", "ада", "ab", "a\0bc"])
async def test_an_entrant_has_a_players_name(live, name):
    assert refusal(await sign_up(live.admin, await new_ladder(live), name)) == (400, "INVALID_NAME")


async def test_who_may_sign_up(live):
    private = await new_ladder(live)
    assert refusal(await sign_up(live.public, private, "ada")) == (401, "UNAUTHORIZED")
    ladder = await new_ladder(live, open=True, invitation="séance", max_entrants=2)
    assert (await live.public.get(ladder)).json()["needs_invitation"]
    for code in (None, "seance"):
        response = await sign_up(live.public, ladder, "ada", invitation=code)
        assert refusal(response) == (403, "WRONG_INVITATION")
    assert (await sign_up(live.public, ladder, "ada", invitation=" se\u0301ance\n")).is_success
    assert (await sign_up(live.admin, ladder, "bob")).is_success
    late = await sign_up(live.public, ladder, "cyd", invitation="séance")
    assert refusal(late) == (409, "LADDER_FULL")
    await live.admin.delete(f"{ladder}/entrants/bob")
    assert refusal(await sign_up(live.admin, ladder, "bob")) == (409, "NAME_TAKEN")
    assert (await sign_up(live.public, ladder, "cyd", invitation="séance")).is_success


async def test_the_organiser_adds_entrants_to_a_ladder_that_sign_ups_have_filled(live):
    ladder = await new_ladder(live, open=True, max_entrants=1)
    assert (await sign_up(live.public, ladder, "ada")).is_success
    assert (await sign_up(live.admin, ladder, "bob")).is_success
    assert refusal(await sign_up(live.public, ladder, "cyd")) == (409, "LADDER_FULL")


async def test_the_rate_limit_also_counts_wrong_codes():
    async with running(limits={"joins_per_second": 0.01}) as live:
        ladder = await new_ladder(live, open=True, invitation="code")
        assert (await sign_up(live.public, ladder, "ada", invitation="guess")).status_code == 403
        response = await sign_up(live.public, ladder, "ada", invitation="code")
        assert refusal(response) == (429, "RATE_LIMITED")
        assert (await sign_up(live.admin, ladder, "ada")).is_success


async def test_a_closed_ladder_stays_closed(live):
    ladder = await new_ladder(live)
    await sign_up(live.admin, ladder, "ada")
    steps = [("pause", "paused"), ("resume", "running"), ("close", "closed"), ("close", "closed")]
    for action, status in steps:
        assert (await live.admin.post(f"{ladder}/{action}")).json()["status"] == status
    for action in ("resume", "pause", "entrants/ada/token", "entrants/ada/version"):
        assert refusal(await live.admin.post(f"{ladder}/{action}")) == (409, "LADDER_CLOSED")
    assert refusal(await sign_up(live.admin, ladder, "bob")) == (409, "LADDER_CLOSED")


async def test_a_token_marks_its_own_version_until_it_is_renewed(live):
    ladder, other = await new_ladder(live), await new_ladder(live)
    ada, bob = [await sign_up(live.admin, ladder, name) for name in ("ada", "bob")]
    namesake = await sign_up(live.admin, other, "ada")

    def mark(entrant):
        return live.public.post(f"{ladder}/entrants/ada/version", headers=bearer(entrant))

    assert (await mark(ada)).json() == {"name": "ada", "version": 2}
    renewed = await live.admin.post(f"{ladder}/entrants/ada/token")
    assert [(await mark(one)).status_code for one in (ada, bob, namesake)] == [401] * 3
    assert (await mark(renewed)).json()["version"] == 3
    assert (await live.admin.delete(f"{ladder}/entrants/ada")).status_code == 204
    assert refusal(await mark(renewed)) == (404, "UNKNOWN_ENTRANT")
    assert [row["name"] for row in (await live.public.get(ladder)).json()["ranking"]] == ["bob"]


async def test_a_token_has_none_of_the_admins_rights(live):
    ladder = await new_ladder(live)
    headers = bearer(await sign_up(live.admin, ladder, "ada"))
    actions = ("pause", "resume", "close", "prune", "entrants", "entrants/ada/token")
    for path in ("/api/ladders", *(f"{ladder}/{action}" for action in actions)):
        assert (await live.public.post(path, headers=headers)).status_code == 401
    assert (await live.public.delete(f"{ladder}/entrants/ada", headers=headers)).status_code == 401


@pytest.mark.parametrize("query", ["limit=0", "limit=201", "before=x", f"before={2**63}"])
async def test_a_bad_page_of_results_is_refused(live, query):
    response = await live.public.get(f"{await new_ladder(live)}/results?{query}")
    assert refusal(response) == (400, "MALFORMED")


async def test_a_change_keeps_the_rest_and_every_token(live):
    settings = {"ticks": 7, "rules": {"name": "own", "base": "contest"}}
    path = await new_ladder(
        live, open=True, invitation="oak", house_bots=["idle"], settings=settings
    )
    token = (await sign_up(live.admin, path, "ada")).json()["token"]
    before = (await live.public.get(path)).json()
    change = {"max_matches": 3, "matches_per_hour": None, "settings": {"tick_seconds": 2}}
    assert (await live.public.patch(path, json=change)).status_code == 401
    after = (await live.admin.patch(path, json=change)).json()
    assert after == before | change | {"settings": before["settings"] | {"tick_seconds": 2}}
    contest = tomllib.loads((await live.public.get(f"{path}/contest.toml")).text)
    assert (contest["name"], contest["match"]["ticks"], contest["match"]["tick_seconds"]) == (
        "own",
        7,
        2,
    )

    after = (
        await live.admin.patch(path, json={"house_bots": ["idle", "idle"], "open": False})
    ).json()
    assert [row["name"] for row in after["ranking"]] == ["ada", "idle", "idle_2"]
    assert not after["needs_invitation"]
    headers = {"Authorization": f"Bearer {token}"}
    assert (await live.public.get(f"{path}/hand-ins", headers=headers)).json()["name"] == "ada"
    for wrong in (
        {"name": "other"},
        {"max_maches": 1},
        {"settings": {"ticks": 0}},
        {"settings": 1},
    ):
        assert (await live.admin.patch(path, json=wrong)).status_code == 400


async def test_a_roster_is_all_or_nothing_private_and_safe_to_add_twice(live):
    async def add(*logins):
        entrants = [{"login": login, "columns": {"mark": "private"}} for login in logins]
        return await live.admin.post(f"{path}/roster", json={"entrants": entrants})

    path = await new_ladder(live, house_bots=["idle"])
    await sign_up(live.admin, path, "early")
    assert refusal(await add("one", "two", "One")) == (400, "INVALID_NAME")
    logins = "li", "Ada.Lovelace", "ada_lovelace", "josé@example.org", "李", "明", "idle", "early"
    first = (await add(*logins)).json()
    assert [each["name"] for each in first["entrants"]] == [
        *(
            "li_",
            "ada_lovelace_2",
            "ada_lovelace",
            "jose",
            "entrant",
            "entrant_2",
            "idle_2",
            "early",
        )
    ]
    assert (first["added"], first["entrants"][-1]["link"]) == (7, None)
    again = (await add(*reversed(logins))).json()
    assert again == {"added": 0, "entrants": first["entrants"][::-1]}
    ladder = await live.public.get(path)
    assert (ladder.json()["entrants"], "private" in ladder.text) == (9, False)
    assert (await live.public.get(f"{path}/roster")).status_code == 401
