"""The AsyncAPI document, made from the types that the WebSocket and the streams use."""

import re
from collections.abc import Sequence
from typing import Any, get_args

import msgspec
from litestar import Litestar

from fivefold import __version__
from fivefold.api import frames
from fivefold_gateway.http.openapi import operations
from fivefold_gateway.http.schemas import finish
from fivefold_gateway.ws.upgrade import PATH

_PUSHES = get_args(frames.ServerFrame)


def document(app: Litestar) -> dict[str, Any]:
    channels: dict[str, Any] = {}
    actions: dict[str, Any] = {}
    types: dict[type, None] = {}

    def add(channel: str, address: str, action: str, kinds: Sequence[type], text: str) -> None:
        types.update(dict.fromkeys(kinds))
        names = [kind.__name__ for kind in kinds]
        parameters: dict[str, Any] = {name: {} for name in re.findall(r"{(\w+)}", address)}
        entry = channels.setdefault(
            channel, {"address": address, "parameters": parameters, "messages": {}}
        )
        entry["messages"] |= {name: {"$ref": f"#/components/messages/{name}"} for name in names}
        actions[f"{channel}_{action}"] = {
            "action": action,
            "description": text,
            "channel": {"$ref": f"#/channels/{channel}"},
            "messages": [{"$ref": f"#/channels/{channel}/messages/{name}"} for name in names],
        }

    add("socket", PATH.decode(), "receive", get_args(frames.ClientFrame), "WebSocket text frames.")
    add("socket", PATH.decode(), "send", _PUSHES, "Replies, and what is being watched.")
    for path, _, handler in operations(app):
        if kind := handler.opt.get("streams"):
            text = f"Server-sent events. {handler.fn.__doc__}"
            add(handler.handler_name, path, "send", get_args(kind) or [kind], text)

    payloads, schemas = msgspec.json.schema_components(
        types, ref_template="#/components/schemas/{name}"
    )
    finish(schemas)
    messages = {
        kind.__name__: {"name": kind.__name__, "payload": payload}
        for kind, payload in zip(types, payloads, strict=True)
    }
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "Fivefold", "version": __version__},
        "defaultContentType": "application/json",
        "channels": channels,
        "operations": actions,
        "components": {"messages": messages, "schemas": _as_draft_7(schemas)},
    }


def _as_draft_7(schema: Any) -> Any:
    """Removes each `discriminator` object, which OpenAPI's schemas have and AsyncAPI's do not."""
    if isinstance(schema, dict):
        return {key: _as_draft_7(part) for key, part in schema.items() if key != "discriminator"}
    return [_as_draft_7(part) for part in schema] if isinstance(schema, list) else schema
