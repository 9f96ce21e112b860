"""Operators who use the admin routes as the console does."""

import secrets

from tests.support.players import Visitor, ok
from tests.support.processes import fivefold_json


class Operator(Visitor):
    """`store` are the flags that name the site's store."""

    def __init__(self, url, store, role="admin"):
        super().__init__(url)
        self.name = f"{role} {secrets.token_hex(3)}"
        self.token = fivefold_json("operator", "add", self.name, "--role", role, *store)["token"]
        self.headers["Authorization"] = f"Bearer {self.token}"

    def try_to(self, verb, kind, target, reason="A test", **body):
        return self.post(f"/v1/admin/{kind}/{target}/{verb}", json={"reason": reason} | body)

    def do(self, *words, **body):
        return ok(self.try_to(*words, **body))

    def actions(self):
        return self.read("/v1/admin/actions", limit=100)["items"]
