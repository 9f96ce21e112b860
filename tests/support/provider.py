"""The OpenID provider `oidc-provider`, and a user who signs in to it. Each start has a new key."""

import subprocess
import time
from pathlib import Path

import httpx
import jwt

from tests.support.redis_server import free_port

_BACK = "https://app.example/back"


class Provider:
    def __init__(self):
        self._port = free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        self.flags = ("--oidc-issuer", self.url, "--oidc-audience", "fivefold, app")

    def id_token(self, login, client="fivefold"):
        """By the authorization code flow. The user's name is the login up to its first slash."""
        asking = {"client_id": client, "redirect_uri": _BACK, "response_type": "code"}
        forms = [{"prompt": "login", "login": login, "password": "any"}, {"prompt": "consent"}]
        with httpx.Client(base_url=self.url, trust_env=False, verify=False) as browser:
            place = browser.get("/auth", params=asking | {"scope": "openid"}).headers["location"]
            for form in forms:
                place = browser.post(place, data=form).headers["location"]
                place = browser.get(place).headers["location"]
            grant = {"grant_type": "authorization_code", "redirect_uri": _BACK}
            grant["code"] = httpx.URL(place).params["code"]
            return browser.post("/token", data=grant, auth=(client, "secret")).json()["id_token"]

    def signed(self, kid=None, **claims):
        """An ID token with the claims that other providers give, under this one's key."""
        usual = {"iss": self.url, "aud": "fivefold", "sub": "user", "exp": time.time() + 3600}
        return jwt.encode(usual | claims, self._key, "RS256", {"kid": kid} if kid else None)

    def __enter__(self):
        command = ["node", Path(__file__).with_suffix(".js"), str(self._port)]
        self._node = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert b"ready\n" in iter(self._node.stdout.readline, b""), "Run `npm ci` first."
        self._key = jwt.PyJWK.from_json(self._node.stdout.readline()).key
        return self

    def __exit__(self, *_):
        self._node.kill()
        self._node.communicate()
