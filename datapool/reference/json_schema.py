"""The official JSON Schema of ETIM xChange, taken apart so that each record can be validated alone."""

import re
from functools import cached_property
from typing import Any, Literal

import msgspec

from datapool.errors import UnreadableFile
from datapool.reference.shelf import Label

Part = Literal["top", "product", "article"]

# The official ones are about 60 kB.
MAX_SCHEMA_BYTES = 2 * 1024**2
_TITLE = re.compile(r"ETIM xChange V?(\d{1,2}\.\d{1,2})\b")
_REFERENCE = re.compile(rb'"\$(?:ref|dynamicRef)":')


class JsonSchema:
    def __init__(self, label: Label, content: memoryview) -> None:
        self.title, self._content = label.title, content

    @cached_property
    def validators(self) -> dict[Part, Any]:
        return _validators(msgspec.json.decode(self._content))


def read_json_schema(source: bytes) -> tuple[str, bytes]:
    """The name of its standard, and its content."""
    if len(source) > MAX_SCHEMA_BYTES:
        raise UnreadableFile(f"It is over the limit for a JSON Schema of {MAX_SCHEMA_BYTES:,} bytes.")
    try:
        schema = msgspec.json.decode(source.decode("utf-8-sig"), type=dict[str, Any])
    except (ValueError, RecursionError) as error:
        raise UnreadableFile(f"It is not JSON in UTF-8: {str(error)[:200]}.") from None
    if not (title := _TITLE.match(str(schema.get("title")))) or "properties" not in schema:
        raise UnreadableFile(
            "It is not the JSON Schema of ETIM xChange. A catalogue is uploaded as a provision."
        )
    content = msgspec.json.encode(schema)
    if _REFERENCE.search(content):
        raise UnreadableFile(
            "This JSON Schema has references, which the pool never follows. Add the official one."
        )
    try:
        _validators(schema)
    except KeyError, TypeError:
        raise UnreadableFile("This JSON Schema lacks Supplier, Product or TradeItem.") from None
    except ValueError as error:
        raise UnreadableFile(f"This JSON Schema is faulty: {str(error).splitlines()[0][:200]}") from None
    return f"ETIM xChange {title[1]}", content


def _validators(top: dict[str, Any]) -> dict[Part, Any]:
    import jsonschema_rs  # Most commands never need it.

    supplier = top["properties"]["Supplier"]["items"]["properties"]
    product, supplier["Product"] = supplier["Product"]["items"], True
    item, product["properties"]["TradeItem"] = product["properties"]["TradeItem"]["items"], True
    parts: dict[Part, Any] = {"top": top, "product": product, "article": item}
    # That engine takes linear time.
    patterns = jsonschema_rs.RegexOptions()
    return {
        part: jsonschema_rs.Draft202012Validator(schema, pattern_options=patterns, offline=True)
        for part, schema in parts.items()
    }
