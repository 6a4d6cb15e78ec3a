from tests.live import LiveMatch, running


async def test_proxied_sockets_make_room_for_a_player(postgres):
    options = {"db": postgres.new_database(), "admin_token": "admin"}
    async with running(**options) as owner:
        match = await owner.duel()
        async with running({"connections": 4}, **options) as other:
            proxied = LiveMatch(other, match.id, match.watch_token, match.tokens)
            oldest, _ = await proxied.watch(), await proxied.watch()
            red = await proxied.play("red")
            await oldest.closed()
            assert (await red.plan(1))["type"] == "ack"
