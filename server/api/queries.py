"""Reading the query string of a request for a list."""

from typing import Annotated, TypeVar, get_args

import msgspec
from msgspec import Meta, Struct
from starlette.requests import Request

from fogline.server.errors import invalid

Query = TypeVar("Query", bound=Struct)

# A type's description is what the error says of a value that does not fit it.
Limit = Annotated[int, Meta(ge=1, le=200, description="1 to 200")]
Flag = Annotated[bool | None, Meta(description="true or false")]
Text = Annotated[str | None, Meta(description="up to 64 printable characters")]
_LONGEST_TEXT = 64


def read_query(request: Request, expected: type[Query]) -> Query:
    """Text is put in lower case, as names and ids are. Raises `ApiError`."""
    values = {}
    for field in msgspec.structs.fields(expected):
        if (text := request.query_params.get(field.name)) is None:
            continue
        text = text.strip().lower()
        try:
            if len(text) > _LONGEST_TEXT or not text.isprintable():
                raise msgspec.ValidationError
            # Only a strict conversion keeps the name `null` as text.
            values[field.name] = msgspec.convert(text, field.type, strict=field.type == Text)
        except msgspec.ValidationError:
            rule = get_args(field.type)[-1].description
            raise invalid("MALFORMED", f"{field.name} is {rule}") from None
    return expected(**values)
