import json
import tracemalloc
from itertools import product

import pytest

from fogline.engine.strict_json import UnreadableDocument, find_repeated_key, read_json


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
def test_a_lone_surrogate_is_refused_with_its_string(source):
    with pytest.raises(UnreadableDocument, match=r"'.ud800' holds half of a surrogate pair"):
        read_json(source)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_bytes_that_encode_a_lone_surrogate_are_refused(encoding):
    with pytest.raises(UnreadableDocument, match="surrogate"):
        read_json('"\ud800"'.encode(encoding, "surrogatepass"))


def test_64_levels_are_read_and_brackets_in_strings_are_no_levels():
    deepest = "[" * 64 + json.dumps('\\"' + "[" * 99) + "]" * 64
    assert read_json(deepest) == json.loads(deepest)
    with pytest.raises(UnreadableDocument, match="nested too deeply"):
        read_json(f'["]]", {deepest}]')


def test_finding_a_repeated_key_takes_memory_in_proportion_to_the_document():
    source = f'{{"{"k" * 60}":' * 60 + "[" + "[]," * 5000 + '{"a": 1, "a": 2}]' + "}" * 60
    document = read_json(source)
    tracemalloc.start()
    found = find_repeated_key(document)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found.endswith("[5000]`")
    assert peak < 100 * len(source)
