"""The camelCase JSON form of the dataclasses that front ends show."""

import dataclasses
from functools import cache
from typing import Any

# As `field(metadata=INTERNAL)`, this keeps a field out of the JSON.
INTERNAL = {"internal": True}
_PLAIN = (str, int, float, type(None))


def to_json(value: Any) -> Any:
    if isinstance(value, _PLAIN):
        return value
    if isinstance(value, (list, tuple)):
        return [to_json(item) for item in value]
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    kind: Any = type(value)
    if hasattr(kind, "__dataclass_fields__"):
        fields = [(key, getattr(value, name)) for name, key in _keys(kind)]
        plain = {key: item if isinstance(item, _PLAIN) else to_json(item) for key, item in fields}
        # A type's `shown` method gives the fields that it works out, such as a label.
        return plain | value.shown() if hasattr(kind, "shown") else plain
    return str(value)


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


@cache
def _keys(kind: Any) -> list[tuple[str, str]]:
    fields = dataclasses.fields(kind)
    return [(f.name, camel_case(f.name)) for f in fields if not f.metadata.get("internal")]
