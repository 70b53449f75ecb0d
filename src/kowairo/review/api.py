"""What the page can ask of the server, and keeping other sites and other users away from it."""

import io
import secrets
import threading
import time
import zipfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from urllib.parse import quote

import msgspec
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kowairo.corrections.editor import Editor, Outdated
from kowairo.corrections.edits import Edit, NameTaken, SetVoice
from kowairo.corrections.lines import open_speeches
from kowairo.corrections.queue import queue
from kowairo.errors import KowairoError
from kowairo.export import FORMATS, render
from kowairo.review import page

if TYPE_CHECKING:
    from kowairo.review.desk import DeskPage
    from kowairo.translation.desk import Desk

_POLICY = (
    "default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


_NO_TOKEN = "This address is incomplete or out of date. Open the one that `kowairo review` printed."


class Guard:
    """Refuses a request without the token, or one that another site's page made the browser send.

    The token is the first part of every path. A cookie would also go to every other port of this
    computer, where another user may be listening.
    """

    def __init__(self, app: ASGIApp, token: str, nonce: str) -> None:
        self._app, self._token = app, token.encode()
        self._headers = _HEADERS | {"Content-Security-Policy": _POLICY.format(nonce)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        app = self._app
        if not secrets.compare_digest(scope["raw_path"][1:].partition(b"/")[0], self._token):
            app = PlainTextResponse(_NO_TOKEN, status_code=403)
        elif not _is_own(scope["method"], Headers(scope=scope)):
            app = PlainTextResponse("Requests from other sites are refused.", status_code=403)
        await app(scope, receive, send_guarded)


def _is_own(method: str, headers: Headers) -> bool:
    # A link may open the page, as the file that starts the browser does.
    if method == "GET" and headers.get("sec-fetch-dest") == "document":
        return True
    origin = f"http://{headers['host']}"
    site = headers.get("sec-fetch-site", "none")
    return headers.get("origin", origin) == origin and site in ("same-origin", "none")


_JSON = "application/json"
_PAUSE = 0.1


class _AtDesk(msgspec.Struct, forbid_unknown_fields=True):
    """What a page that is at the desk is showing."""

    stamp: int = -1
    in_view: list[int] | None = None


class _Call(msgspec.Struct, forbid_unknown_fields=True):
    """The body of every POST."""

    revision: str = ""
    version: str | None = None
    """What the page is showing; see `Editor`. It gives no version unless it awaits the models."""
    voices: bool = False
    """Whether the page is showing the voices, which are otherwise not sent."""
    edit: Edit | None = None
    to: str = ""
    character: str | None = None
    desk: _AtDesk | None = None
    edition: int | None = None
    """Of the draft that an act is about."""
    tries: list[int] = []
    """The paragraphs on which a voice is to be tried."""
    act: msgspec.Raw = msgspec.Raw(b"null")
    """An act of `translation.decisions.acts`, which is imported only when the desk is used."""
    role: Literal["draft", "glossary", "voices"] = "draft"
    name: str = ""
    content: bytes = b""
    """A file for the desk. With no name, the glossary or the voices file is taken away."""
    rewrite: bool = False


def application(
    editor: Editor, token: str, desk: "Desk | None" = None, book: Path | None = None
) -> Starlette:
    api = _Api(editor, desk, book)
    calls = [api.open, api.sync, api.edit, api.undo, api.redo, api.export]
    calls += (api.decide, api.try_voice, api.choose_file, api.set_rewrite, api.export_translation)
    routes = [Route(f"/api/{c.__name__}", api.endpoint(c), methods=["POST"]) for c in calls]
    document = page.served(nonce := secrets.token_hex(16))
    routes.append(Route("/", lambda request: HTMLResponse(document)))
    return Starlette(
        routes=[Mount(f"/{token}", routes=routes)],
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"]),
            Middleware(Guard, token, nonce),
        ],
    )


class _Api:
    def __init__(self, editor: Editor, desk: "Desk | None", book: Path | None) -> None:
        self._editor, self._given, self._book = editor, desk, book
        self._lock, self._is_just_opened = threading.Lock(), False

    @cached_property
    def _desk(self) -> "DeskPage":
        # Imported here, so that a review of speakers alone does not wait for the libraries.
        from kowairo.review.desk import DeskPage

        return DeskPage(self._editor, self._given, self._book)

    def endpoint(
        self, call: Callable[[_Call], Response]
    ) -> Callable[[Request], Awaitable[Response]]:
        def answer(body: bytes) -> Response:
            with self._lock:
                try:
                    return call(asked := msgspec.json.decode(body, type=_Call))
                except Outdated as error:
                    latest = {"state": self._state(asked)} | self._news(asked)
                    return _json({"error": str(error)} | latest, 409)
                except NameTaken as error:
                    return _json({"error": str(error), "taken": True}, 400)
                except (KowairoError, msgspec.DecodeError, UnicodeDecodeError) as error:
                    return _json({"error": str(error)}, 400)

        async def respond(request: Request) -> Response:
            # A form on another site can send any body, but not this type.
            if request.headers.get("content-type", "").partition(";")[0] != _JSON:
                return _json({"error": f"The request must be {_JSON}."}, 415)
            return await run_in_threadpool(answer, await request.body())

        return respond

    def open(self, call: _Call) -> Response:
        self._editor.refresh(wait=False)
        book = page.book(self._editor.analysis)
        book["title"] = book["title"] or self._editor.path.stem
        formats = [{"name": name} | entry._asdict() for name, entry in FORMATS.items()]
        if self._given or self._editor.analysis.corrections.decisions:
            call.voices, call.desk = True, _AtDesk()
        opened = {"book": book, "state": self._state(call), "formats": formats}
        self._is_just_opened = True
        response = _json(opened | self._news(call))
        response.background = None if call.desk else BackgroundTask(self._prepare_first)
        return response

    def _prepare_first(self) -> None:
        """While the browser draws the page, get ready for the first speech in the queue."""
        with self._lock:
            analysis = self._editor.analysis
            first = set(queue(analysis)[:1])
            for speech in filter(first.intersection, open_speeches(analysis.quotes)):
                self._editor.prepare(only_near=speech)

    def sync(self, call: _Call) -> Response:
        """Answer the page's regular question: has anything changed?"""
        self._editor.refresh(wait=False)
        # The page first asks once it is showing. Reading the whole book then would slow the first
        # correction, and at the desk it would slow the revoicing.
        if call.desk is None and not self._is_just_opened:
            self._editor.prepare()
        self._is_just_opened = False
        is_seen = call.revision == self._editor.revision
        is_current = is_seen and call.version in (None, self._editor.version)
        return _json(({} if is_current else {"state": self._state(call)}) | self._news(call))

    def edit(self, call: _Call) -> Response:
        if call.edit is None:
            raise KowairoError("The request names no edit.")
        self._require_seen(call)
        if call.desk and isinstance(call.edit, SetVoice):
            self._desk.check(call.edit)
        self._editor.apply(call.edit, wait=False)
        return self._changed(call)

    def undo(self, call: _Call) -> Response:
        self._require_seen(call)
        self._editor.undo(wait=False)
        return self._changed(call)

    def redo(self, call: _Call) -> Response:
        self._require_seen(call)
        self._editor.redo(wait=False)
        return self._changed(call)

    def export(self, call: _Call) -> Response:
        self._editor.refresh()
        content = render(self._editor.analysis, call.to, character=call.character)
        name = f"{self._editor.path.stem}-{call.to}{FORMATS[call.to].suffix or '.zip'}"
        return _download(name, content if isinstance(content, bytes) else _zip(content))

    def decide(self, call: _Call) -> Response:
        """Save a translator's decision. It leaves the book as it is, so that is not sent again."""
        from kowairo.translation.decisions.acts import Act

        self._require_seen(call)
        editor, was_current = self._editor, call.version == self._editor.version
        desk = self._desk.opened(call.edition)
        desk.decide(msgspec.json.decode(call.act, type=Act))
        state = {"history": self._history()} if was_current else {"state": self._state(call)}
        response = _json(state | self._news(call))
        response.background = BackgroundTask(self._finish, editor.revision)
        return response

    def try_voice(self, call: _Call) -> Response:
        if not isinstance(call.edit, SetVoice):
            raise KowairoError("The request names no voice.")
        self._desk.check(call.edit)
        return _json({"paragraphs": self._desk.tried(call.edit, call.tries)})

    def choose_file(self, call: _Call) -> Response:
        if call.name or call.role == "draft":
            self._desk.choose(call.role, call.name, call.content)
        else:
            self._desk.reopen(**{call.role: None})
        return _json({"state": self._state(call)} | self._news(call))

    def set_rewrite(self, call: _Call) -> Response:
        self._desk.reopen(rewrite=call.rewrite)
        return _json(self._news(call))

    def export_translation(self, call: _Call) -> Response:
        name, content, notes = self._desk.export(call.to)
        response = _download(name, content)
        response.headers["Kowairo-Notes"] = quote(" ".join(notes), errors="replace")
        return response

    def _news(self, call: _Call) -> dict[str, object]:
        if call.desk is None:
            return {}
        return {"desk": self._desk.news(call.desk.stamp, call.desk.in_view)}

    def _history(self) -> dict[str, object]:
        editor = self._editor
        return {
            "revision": editor.revision,
            "version": editor.version,
            "undoable": editor.undoable,
            "redoable": editor.redoable,
            "reports": [r._asdict() | {"pending": bool(r.pending)} for r in editor.reports],
            "deciding": editor.is_deciding,
            "busy": editor.is_busy,
            "suggestion": editor.suggestion,
        }

    def _changed(self, call: _Call) -> Response:
        response = _json({"state": self._state(call)} | self._news(call))
        response.background = BackgroundTask(self._finish, self._editor.revision)
        return response

    def _finish(self, revision: str) -> None:
        """Do the work that an edit leaves, even if the tab is closed or the server is stopping."""
        # A file that cannot be read or written is reported at the page's next call.
        with suppress(KowairoError):
            while self._editor.is_busy and self._editor.revision == revision:
                time.sleep(_PAUSE)
                with self._lock:
                    self._editor.refresh(wait=False)

    def _require_seen(self, call: _Call) -> None:
        if call.revision != self._editor.revision:
            raise Outdated("The book was changed in another tab. This is the latest; try again.")

    def _state(self, call: _Call) -> dict[str, object]:
        analysis = self._editor.analysis
        overruling, own = self._desk.overruling if call.desk else (), analysis.corrections.voices
        voices = call.voices and page.voices(analysis, overruling) | {"set": own}
        work = page.work(analysis) | self._history() | {"voices": voices or None}
        return page.state(analysis) | work


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type=_JSON)


def _download(name: str, content: bytes) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"
    headers = {"Content-Disposition": disposition}
    return Response(content, media_type="application/octet-stream", headers=headers)


def _zip(folder: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in folder.items():
            archive.writestr(name, content)
    return file.getvalue()
