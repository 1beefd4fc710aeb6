"""Who may ask, and how much: checked before a request reaches the API."""

import hmac
import ipaddress
import json
from typing import Any, NamedTuple
from urllib.parse import parse_qs, quote, urlsplit

from starlette.requests import cookie_parser

from ..base.limits import REQUEST_BYTES

_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class _Reply(NamedTuple):
    """An answer that the guard gives in place of the API."""

    status: int
    detail: str
    headers: tuple[tuple[bytes, bytes], ...] = ()


_TOO_LARGE = _Reply(
    413, f"A request may have {REQUEST_BYTES >> 20} MB at most. Send the texts in parts."
)


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    """ASGI middleware.

    Without a token the Host must be loopback, which stops a web page from reaching the server by
    a name of its own. With one, the token does that. Any Origin must be the server's own.
    """

    def __init__(self, app: Any, token: str | None, streamed: str = "") -> None:
        """`streamed` is a path whose handler limits the size of a request itself."""
        self.app, self._streamed = app, streamed
        self.token = quote(token, safe="") if token else None
        self._bearer = f"Bearer {token}".encode()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = dict(scope["headers"])
        if refusal := self._refusal(headers, scope):
            return await _send_reply(send, refusal)
        body = bytearray()
        more = is_held = scope["path"] != self._streamed
        while more:
            message = await receive()
            body += message.get("body", b"")
            if len(body) > REQUEST_BYTES:
                return await _send_reply(send, _TOO_LARGE)
            more = message.get("more_body", False)
        waiting = [{"type": "http.request", "body": bytes(body)}] if is_held else []

        async def replay() -> Any:
            return waiting.pop() if waiting else await receive()

        async def send_with_headers(message: Any) -> None:
            if message["type"] == "http.response.start":
                present = dict(message["headers"])
                missing = [(name, value) for name, value in _HEADERS if name not in present]
                message["headers"] = [*message["headers"], *missing]
            await send(message)

        await self.app(scope, replay, send_with_headers)

    def _refusal(self, headers: dict[bytes, bytes], scope: Any) -> _Reply | None:
        host = headers.get(b"host", b"").decode("latin-1")
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            name = ""
        if not self.token and not is_loopback(name):
            return _Reply(400, "Use localhost, or start the server with --token.")
        if _is_from_elsewhere(headers):
            return _Reply(403, "Requests from other sites are refused.")
        if self.token and not self._authorised(headers, scope):
            return _sign_in(scope, self.token)
        is_large = int(headers.get(b"content-length", 0)) > REQUEST_BYTES
        return _TOO_LARGE if is_large and scope["path"] != self._streamed else None

    def _authorised(self, headers: dict[bytes, bytes], scope: Any) -> bool:
        cookies = cookie_parser(headers.get(b"cookie", b"").decode("latin-1"))
        cookie = cookies.get(_cookie_name(scope), "")
        by_cookie = hmac.compare_digest(cookie.encode(), (self.token or "").encode())
        return by_cookie or hmac.compare_digest(headers.get(b"authorization", b""), self._bearer)


def _is_from_elsewhere(headers: dict[bytes, bytes]) -> bool:
    """A proxy may rewrite the Host. No page can forge either of the other two headers."""
    if b"origin" not in headers or headers.get(b"sec-fetch-site") == b"same-origin":
        return False
    forwarded = headers.get(b"x-forwarded-host", b"").partition(b",")[0]
    own = filter(None, (headers.get(b"host"), forwarded))
    return headers[b"origin"].partition(b"://")[2] not in own


def _cookie_name(scope: Any) -> str:
    """A browser has one set of cookies for all of a host's ports."""
    _, port = scope["server"]
    return f"textmine-{port}"


def _sign_in(scope: Any, token: str) -> _Reply:
    """A browser opens /?token=… once, and keeps it as a cookie. Others are asked for the token."""
    given = parse_qs(scope["query_string"].decode("latin-1")).get("token", [""])[0]
    if scope["path"] == "/" and hmac.compare_digest(quote(given, safe=""), token):
        cookie = f"{_cookie_name(scope)}={token}; HttpOnly; SameSite=Strict; Path=/"
        return _Reply(303, "Signed in.", ((b"set-cookie", cookie.encode()), (b"location", b"./")))
    challenge = (b"www-authenticate", b"Bearer")
    return _Reply(
        401, "Open the address with its token, or send `Authorization: Bearer TOKEN`.", (challenge,)
    )


async def _send_reply(send: Any, reply: _Reply) -> None:
    headers = [(b"content-type", b"application/json"), *reply.headers]
    body = json.dumps({"detail": reply.detail}).encode()
    await send({"type": "http.response.start", "status": reply.status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
