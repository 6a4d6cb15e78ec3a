import inspect
from functools import cached_property
from typing import get_args, get_origin, get_type_hints

from fogline import engine

# Exported only so that `Rules.map` can be told apart. Their fields are internal.
OPAQUE = (engine.BoundedMap, engine.EndlessMap)


def annotated_parts(exported):
    if inspect.isfunction(exported):
        yield exported
    elif get_origin(exported) is None and exported not in OPAQUE:
        yield exported
        for name, member in vars(exported).items():
            if name == "__init__" or not name.startswith("_"):
                if isinstance(member, property):
                    yield member.fget
                elif isinstance(member, cached_property):
                    yield member.func
                elif inspect.isfunction(function := inspect.unwrap(member)):
                    yield function


def engine_types_in(hint):
    if isinstance(hint, type) and hint.__module__.startswith("fogline."):
        yield hint
    for inner in hint if isinstance(hint, list) else get_args(hint):
        yield from engine_types_in(inner)


def test_every_class_in_a_public_signature_or_field_is_exported():
    exports = [getattr(engine, name) for name in engine.__all__]
    used = {
        found.__name__
        for exported in exports
        for part in annotated_parts(exported)
        for hint in get_type_hints(part).values()
        for found in engine_types_in(hint)
    }
    assert "Rules" in used
    assert used - set(engine.__all__) == set()
