"""Keeping other sites, which share the user's browser, away from the book."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class SameSiteOnly:
    """Refuses any request that a page from another origin made the browser send."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = PlainTextResponse("Requests from other sites are refused.", status_code=403)
        app = self._app if _is_own(Headers(scope=scope)) else refusal
        await app(scope, receive, send_guarded)


def _is_own(headers: Headers) -> bool:
    origin = f"http://{headers['host']}"
    # "none" is an address that the user opened.
    site = headers.get("sec-fetch-site", "none")
    return headers.get("origin", origin) == origin and site in ("same-origin", "none")
