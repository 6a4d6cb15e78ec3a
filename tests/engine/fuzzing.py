"""A hypothesis strategy for valid documents with a few parts replaced by arbitrary JSON."""

from copy import deepcopy

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from tests.boards import uid

quick = settings(
    max_examples=200,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)

_WORDS = st.sampled_from(
    ["type", "direction", "seed", "hp", "CORE", "MOVE", "UP", "", "é", "\0", uid(0), uid(1)]
)
_EDGES = st.sampled_from([0, 1, -1, 2**53, 2**63 - 1, 2**63, -(2**63), -(2**63) - 1, 2**200])
_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | _EDGES | _WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_WORDS, inner, max_size=3),
    max_leaves=4,
)


def _slots(node):
    if isinstance(node, dict | list):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from _slots(node[key])


@st.composite
def damaged(draw, document):
    root = [deepcopy(document)]
    for _ in range(draw(st.integers(1, 2))):
        node, key = draw(st.sampled_from(list(_slots(root))[::-1]))
        if isinstance(node, dict) and draw(st.integers(0, 3)) == 3:
            key = draw(_WORDS)
        node[key] = draw(_EDGES | _WORDS | _JSON)
    return root[0]
