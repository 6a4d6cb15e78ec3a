import json
from itertools import product

import pytest

from fogline.engine.strict_json import UnreadableDocument, read_json


def test_a_string_is_refused_exactly_when_it_holds_a_lone_surrogate():
    parts = [r"\ud83d", r"\uDE00", r"\uDBFF", r"\\", "ud83d", r"\ud7ff", r"\n", "é", ""]
    for chosen in product(parts, repeat=3):
        source = '"' + "".join(chosen) + '"'
        if any("\ud800" <= char <= "\udfff" for char in json.loads(source)):
            with pytest.raises(UnreadableDocument, match="half of a surrogate pair"):
                read_json(source)
        else:
            assert read_json(source) == json.loads(source)


@pytest.mark.parametrize("source", [b'{\n"\\ud800": 1}', '{\n"\ud800": 1}'], ids=["escaped", "raw"])
def test_a_lone_surrogate_is_refused_with_its_place(source):
    with pytest.raises(UnreadableDocument, match=r"line 2, column 2: .* surrogate"):
        read_json(source)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_bytes_that_encode_a_lone_surrogate_are_not_text(encoding):
    with pytest.raises(UnreadableDocument, match=f"not {encoding}"):
        read_json('"\ud800"'.encode(encoding, "surrogatepass"))
