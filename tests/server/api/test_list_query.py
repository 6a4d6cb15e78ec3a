import pytest

from tests.live import running


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
async def test_the_list_filters_and_counts(database, request):
    db = (
        request.getfixturevalue("postgres").new_database() if database == "postgres" else ":memory:"
    )
    async with running(db=db) as live:
        waiting = await live.match("red_fox", "green")
        playing = await live.duel()
        stopped = await live.match("redxfox")
        await stopped.post("stop")

        async def listed(**query):
            return (await live.public.get("/api/matches", params=query)).json()

        for query, expected in [
            ({}, [stopped, playing, waiting]),
            ({"player": "red"}, [playing]),
            ({"player": " Green "}, [waiting]),
            ({"player": ""}, []),
            ({"search": "RED"}, [stopped, playing, waiting]),
            ({"search": "d_f"}, [waiting]),
            ({"search": "%"}, []),
            ({"search": "红"}, []),
            ({"search": playing.id[1:]}, [playing]),
            ({"search": "fox", "finished": "true"}, [stopped]),
            ({"started": "true"}, [playing]),
            ({"started": "false", "finished": "false"}, [waiting]),
        ]:
            page = await listed(**query)
            assert {match["id"] for match in page["matches"]} == {m.id for m in expected}, query
            assert page["total"] == len(expected), query
        first = await listed(search="fox", limit=1)
        second = await listed(search="fox", limit=1, cursor=first["next"])
        assert (first["total"], second["total"], second["next"]) == (2, 2, None)
        assert await listed(cursor="0-a") == {"matches": [], "next": None, "total": 3}
        for name, value in [("started", "yes"), ("search", "a" * 65), ("player", "a\0b")]:
            assert (await listed(**{name: value}))["message"].startswith(name)
