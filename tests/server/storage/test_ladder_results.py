import asyncio
import random
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from fogline.engine.model.standings import Standing
from fogline.protocol.server_messages import End
from fogline.server.ladder.settings import LadderRequest, new_ladder
from fogline.server.match.records import Checkpoint
from fogline.server.match.roster import Registration
from fogline.server.ratings import Skill, after_match
from fogline.server.storage.database import StaleEpoch, StoreError
from fogline.server.storage.group_commit import GroupCommitter
from fogline.server.storage.ladder_rows import HeadToHead
from fogline.server.storage.match_filter import MatchFilter
from fogline.server.storage.postgres import Postgres
from fogline.server.storage.sqlite import IN_MEMORY, Sqlite
from fogline.server.storage.store import Store, StoredMatch

NAMES = ["ada", "bob", "cyd", "dee"]
LADDER = new_ladder(LadderRequest("class"))
NUMBERS = count()
sqlite_only = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def committer_of(database):
    return GroupCommitter(database, ThreadPoolExecutor(1), lambda _seconds: None)


async def with_ladder(store):
    await store.ladders.add(LADDER, {})
    for name in NAMES:
        await store.ladders.add_entrant(LADDER, name, f"token of {name}")
    return store


@pytest.fixture
async def store(database):
    committer = committer_of(database)
    yield await with_ladder(Store(committer))
    await committer.close()


async def begin(store, *names, ladder="class", age_ms=0, **fields):
    about = f"m{next(NUMBERS):05}", time.time_ns() // 10**6 - age_ms, 1, b"", False, 1
    match = StoredMatch(*about, LADDER.match_settings(), None, ladder=ladder, **fields)
    await store.add_match(match, [Registration(n, name, b"", None) for n, name in enumerate(names)])
    return match


def ended(reason="COMPLETED", forfeits=(), **ranks):
    table = [Standing(rank, name, 0, 0, 0, 0) for name, rank in ranks.items()]
    table.sort(key=lambda row: row.rank)
    return End(reason, 5, table, "seed", forfeits=dict.fromkeys(forfeits, "LEFT"))


async def play(store, **ranks):
    match = await begin(store, *ranks)
    await store.add_checkpoint(match.id, Checkpoint(1, "", b""), keep_from=None)
    await store.save_result(match.id, ended(**ranks))
    return await store.ladders.result_of(match.id)


async def skills(store):
    return {entrant.name: entrant.skill for entrant in await store.ladders.entrants("class")}


async def recomputed(store):
    found, versions = dict.fromkeys(NAMES, Skill()), dict.fromkeys(NAMES, 1)
    for result in reversed(await store.ladders.results("class", 1000)):
        names = [seat.name for seat in result.seats]
        for seat in result.seats:
            if seat.version > versions[seat.name]:
                found[seat.name], versions[seat.name] = Skill(found[seat.name].rating), seat.version
        after = after_match([found[name] for name in names], [s.place for s in result.seats])
        found.update(zip(names, after, strict=True))
    return found


async def test_a_result_gives_ratings_totals_and_head_to_head(store):
    result = await play(store, bob=2, ada=1)
    loser, winner = after_match([Skill(), Skill()], [2, 1])
    assert await skills(store) == {"ada": winner, "bob": loser, "cyd": Skill(), "dee": Skill()}
    assert list(await skills(store)) == NAMES
    assert [(s.name, s.outcome, s.change) for s in result.seats] == [
        ("bob", "loss", loser.rating - 25),
        ("ada", "win", winner.rating - 25),
    ]
    await play(store, ada=1, bob=1, cyd=3)
    ada = await store.ladders.entrant("class", "ada")
    assert (ada.wins, ada.losses, ada.draws) == (1, 0, 1)
    assert (await store.ladders.ladder("class")).rated == 2
    expected = [HeadToHead("bob", 1, 0, 1), HeadToHead("cyd", 1, 0, 0)]
    assert await store.ladders.head_to_head("class", "ada") == expected
    history = await store.ladders.history("class", ada)
    assert [(p.matches, p.rating) for p in history] == [(1, winner.rating), (2, ada.skill.rating)]


@sqlite_only
@pytest.mark.parametrize(
    ("end", "outcomes"),
    [
        (ended("FORFEIT", ["ada"], ada=1, bob=2), ["loss", "win"]),
        (ended("COMPLETED", ["ada"], ada=1, bob=2), ["loss", "win"]),
        (ended("FORFEIT", ["bob"]), ["win", "loss"]),
        (ended("FORFEIT", ["ada", "bob"], ada=1, bob=2), ["void", "void"]),
        *(
            (ended(reason, ada=1, bob=2), ["void", "void"])
            for reason in ("ERROR", "STOPPED", "INTERRUPTED", "ABANDONED")
        ),
    ],
)
async def test_a_forfeit_loses_and_a_spoiled_match_is_void(store, end, outcomes):
    match = await begin(store, "ada", "bob")
    await store.save_result(match.id, end)
    result = await store.ladders.result_of(match.id)
    ada = await store.ladders.entrant("class", "ada")
    assert [seat.outcome for seat in result.seats] == outcomes
    assert result.void == ("void" in outcomes) == (ada.skill == Skill()) == (ada.matches == 0)
    assert ada.forfeits == (outcomes[0] == "loss")


@pytest.mark.parametrize("change", ["close", "remove"])
async def test_a_match_is_void_if_its_ladder_closes_or_its_entrant_goes(store, change):
    match = await begin(store, "ada", "bob")
    if change == "close":
        await store.ladders.save_status("class", "closed")
    else:
        await store.ladders.remove_entrant("class", "bob")
    await store.save_result(match.id, ended(ada=1, bob=2))
    result = await store.ladders.result_of(match.id)
    assert result.void
    assert result.void_cause == {"close": "LADDER_CLOSED", "remove": "ENTRANT_REMOVED"}[change]
    assert set((await skills(store)).values()) == {Skill()}
    assert (await store.match(match.id)).result.reason == "COMPLETED"


async def test_a_commit_whose_answer_was_lost_is_not_rated_again(store, database, monkeypatch):
    match, commit = await begin(store, "ada", "bob"), database.commit

    def commit_and_fail(statements):
        monkeypatch.undo()
        commit(statements)
        raise StoreError("the connection failed")

    monkeypatch.setattr(database, "commit", commit_and_fail)
    with pytest.raises(StoreError):
        await store.save_result(match.id, ended(ada=1, bob=2))
    await store.save_result(match.id, ended(ada=1, bob=2))
    assert (await store.ladders.entrant("class", "ada")).wins == 1
    assert len(await store.ladders.results("class", 10)) == 1


async def test_a_node_that_lost_the_match_neither_ends_nor_rates_it(store, database):
    match = await begin(store, "ada", "bob", owner="old")
    database.commit([("UPDATE matches SET epoch = 1", ())])
    with pytest.raises(StaleEpoch):
        await store.fenced(match).save_result(match.id, ended(ada=1, bob=2))
    assert (await store.match(match.id)).result is None
    assert await store.ladders.results("class", 10) == []


async def test_two_nodes_that_end_the_same_matches_rate_each_once_in_one_order(postgres):
    url, dice = postgres.new_database(), random.Random(1)
    committers = [committer_of(Postgres(url, 60)) for _ in range(2)]
    one, other = map(Store, committers)
    await with_ladder(one)
    pairs = [dice.sample(NAMES, 2) for _ in range(20)]
    ends = [((await begin(one, a, b)).id, ended(**{a: 1, b: 2})) for a, b in pairs]
    await asyncio.gather(
        *(one.save_result(*end) for end in ends), *(other.save_result(*end) for end in ends[::-1])
    )
    assert sum(entrant.wins for entrant in await one.ladders.entrants("class")) == 20
    assert await skills(one) == await recomputed(other)
    for committer in committers:
        await committer.close()


async def test_a_new_version_is_uncertain_from_its_own_first_match(store):
    await play(store, ada=1, bob=2)
    ada, running = await store.ladders.entrant("class", "ada"), await begin(store, *NAMES, age_ms=9)
    await store.ladders.mark_version("class", ada)
    assert (await skills(store))["ada"] == Skill(ada.skill.rating)
    await store.save_result(running.id, ended(ada=1, bob=2, cyd=3, dee=4))
    old = (await store.ladders.result_of(running.id)).seats[0]
    assert (old.version, (await skills(store))["ada"]) == (1, Skill(old.rating))
    new = (await play(store, ada=1, bob=2)).seats[0]
    assert new.version == 2
    assert old.uncertainty < new.uncertainty < Skill().uncertainty
    assert await skills(store) == await recomputed(store)


async def test_pruning_takes_only_the_ladders_older_finished_matches(store):
    running, apart = await begin(store, "cyd", "dee"), await begin(store, ladder=None)
    await store.save_result(apart.id, ended())
    *_, newest = [await play(store, ada=1, bob=2) for _ in range(23)]
    before = await store.ladders.entrants("class")
    assert await store.prune("class", keep=1) == 22
    kept, _ = await store.entries(None, 50, MatchFilter(ladder="class"))
    assert [entry.id for entry in kept] == [newest.match, running.id]
    assert await store.match(apart.id)
    assert [r.replay for r in await store.ladders.results("class", 50)] == [True] + [False] * 22
    assert await store.ladders.entrants("class") == before
    assert await skills(store) == await recomputed(store)


async def test_results_come_in_pages_for_the_ladder_or_one_entrant(store):
    played = [await play(store, **{a: 1, "dee": 2}) for a in ("ada", "bob", "ada", "ada")]
    assert await store.ladders.results("class", 2) == played[:1:-1]
    assert await store.ladders.results("class", 9, played[2].number) == played[1::-1]
    assert await store.ladders.results("class", 9, played[3].number, "ada") == played[2::-2]


async def test_reads_do_no_more_work_as_the_history_grows():
    database, steps = Sqlite(IN_MEMORY), []
    committer = committer_of(database)
    store = await with_ladder(Store(committer))
    for _ in range(2):
        await asyncio.gather(*(play(store, ada=1, bob=2) for _ in range(200)))
        counter = count(1)
        database._db.set_progress_handler(lambda counter=counter: not next(counter), 1)
        ada, *_ = await store.ladders.entrants("class")
        history = await store.ladders.history("class", ada)
        for entrant in (None, "ada", "cyd"):
            await store.ladders.results("class", 5, entrant=entrant)
        await store.entries(None, 5, MatchFilter(ladder="class", finished=False))
        await store.unfinished("class")
        database._db.set_progress_handler(None, 1)
        steps.append(next(counter))
        assert (len(history), history[-1].matches) == (200, ada.matches)
    await committer.close()
    assert steps[1] < steps[0] + 200


@sqlite_only
async def test_a_damaged_ladder_is_named_and_spares_the_others(store, database):
    await store.ladders.add(new_ladder(LadderRequest("other")), {})
    database.commit([("UPDATE ladders SET config = 7 WHERE name = 'class'", ())])
    assert [ladder.name for ladder in await store.ladders.all()] == ["other"]
    with pytest.raises(StoreError, match="ladder class is damaged"):
        await store.ladders.ladder("class")


async def test_a_result_that_was_stored_by_score_is_read_with_its_forfeits_last(store):
    match = await begin(store, "ada", "bob", ladder=None)
    await store.save_result(match.id, ended("FORFEIT", forfeits=["ada"], ada=1, bob=2))
    result = (await store.match(match.id)).result
    assert [(row.rank, row.name) for row in result.standings] == [(1, "bob"), (2, "ada")]


@pytest.mark.parametrize(("reason", "status"), [("STOPPED", "running"), ("COMPLETED", "closed")])
async def test_a_match_that_its_ladder_does_not_rate_has_a_void_result(store, reason, status):
    match = await begin(store, "ada", "bob")
    await store.ladders.save_status("class", status)
    saved = await store.save_result(match.id, ended(reason, ada=1, bob=2))
    assert saved.void
    assert saved == (await store.match(match.id)).result
    assert saved == await store.save_result(match.id, ended(reason, ada=1, bob=2))


async def test_a_new_version_ranks_lower_unless_the_ladder_has_closed(store):
    async def order_after_marking(name):
        await store.ladders.mark_version("class", await store.ladders.entrant("class", name))
        return list(await skills(store))[:2]

    for _ in range(5):
        await play(store, ada=1, bob=1)
    assert await order_after_marking("ada") == ["bob", "ada"]
    await store.ladders.save_status("class", "closed")
    assert await order_after_marking("bob") == ["bob", "ada"]
