import pytest

from fogline.engine.dice import Dice
from fogline.engine.geometry.chunks import cells_in, index_of
from fogline.engine.mapgen.quota import point_sites, quota_chunk
from fogline.engine.terrain.ground import EMPTY
from fogline.engine.terrain.terrain import Density

QUOTAS = {
    **dict.fromkeys([(0, 0), (-1, 0), (0, -1), (-1, -1)], 16),
    **{(1, 0): 14, (-2, -1): 14, (4, -5): 8, (34, 0): 3, (35, 0): 2, (2**50, 9): 2},
}


@pytest.mark.parametrize(("key", "count"), QUOTAS.items())
def test_a_chunk_begins_with_its_quota_of_points_on_open_ground(key, count):
    chunk = quota_chunk(Density(), Dice("quotas"), key)
    assert [chunk.ground[index_of(c)] for c in cells_in(key, chunk.resources)] == [EMPTY] * count


def test_every_open_cell_but_the_origin_is_a_site_once():
    sites = list(point_sites(Dice(""), (0, 0), bytes(1024), tick=4))
    assert sorted(sites) == [(x, y) for x in range(32) for y in range(32)][1:]
