"""Evens out the JSON schemas that Litestar and msgspec make of the API's types."""

from typing import Any

from fivefold.api.fields import EXAMPLES


def finish(schemas: dict[str, Any]) -> None:
    """Adds each type's example, and puts each field's description where readers look for it."""
    for name, schema in schemas.items():
        if name in EXAMPLES:
            schema["examples"] = [EXAMPLES[name]]
        fields = schema.get("properties", {})
        for shape in fields.values():
            _finish_field(shape)
        # A union's tag is not declared as a field, so it cannot carry a description.
        if "type" in fields and not fields["type"]["description"]:
            fields["type"]["description"] = (
                "What you ask for."
                if name.endswith("Frame")
                else "Which kind it is. Skip those that you do not know."
            )


def _finish_field(shape: dict[str, Any]) -> None:
    # Litestar wraps a reference that has a description.
    for reference in shape.pop("allOf", ()):
        shape |= reference
    # In `Described | None`, the description is on the first member.
    text = shape.get("description", "")
    for member in shape.get("oneOf", shape.get("anyOf", ())):
        text = member.pop("description", text)
    # In words, since generators take a field that has a `default` for a required one.
    if (default := shape.pop("default", None)) not in (None, ""):
        text += f" The default is `{str(default).lower()}`."
    shape["description"] = text
