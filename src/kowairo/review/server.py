"""Running the review server on this computer alone."""

import logging
import os
import secrets
import socket
import tempfile
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

import uvicorn

from kowairo.corrections.editor import Editor
from kowairo.corrections.saving import analyzed, is_analysis, usual_path
from kowairo.errors import KowairoError
from kowairo.files import StrPath
from kowairo.review.api import application

if TYPE_CHECKING:
    from kowairo.translation.desk import Desk

_HOST = "127.0.0.1"
_USUAL_PORT = 8730
_LAUNCH_SECONDS = 60


class Review:
    """A running review server. It stops at `close`, or at the end of a `with` block."""

    def __init__(
        self,
        editor: Editor,
        port: int | None = None,
        desk: "Desk | None" = None,
        book: Path | None = None,
    ) -> None:
        self.path = editor.path
        """The analysis file, in which all the work is saved."""
        listener = _listen(port)
        # Or else each small reply waits 40 ms. asyncio sets this only on sockets of its own making.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        token = secrets.token_hex(16)
        self.url = f"http://{_HOST}:{listener.getsockname()[1]}/{token}/"
        """The page's address. Whoever has it can read and edit the book."""
        self._folder, self._launchers = editor.path.resolve().parent, ExitStack()
        config = uvicorn.Config(
            application(editor, token, desk, book),
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()

    def open_browser(self) -> None:
        """Open the page through a file that only this user can read, and that redirects to it.

        Other users can see a browser's arguments, so those must not hold the token. The file lies
        beside the analysis, since a sandboxed browser cannot read the temporary folder.
        """
        folder = self._folder if os.access(self._folder, os.W_OK) else None
        handle, name = tempfile.mkstemp(".html", "kowairo-open-", folder)
        launcher = Path(name)
        self._launchers.callback(launcher.unlink, missing_ok=True)
        with os.fdopen(handle, "w", encoding="ascii") as file:
            file.write(f'<!doctype html><meta http-equiv="refresh" content="0;url={self.url}">')
        # A text-mode browser does not return until it is closed.
        opening = threading.Thread(target=webbrowser.open, args=[launcher.as_uri()])
        for thread in (opening, threading.Timer(_LAUNCH_SECONDS, self._launchers.close)):
            thread.daemon = True
            thread.start()

    def wait(self) -> None:
        """Block until the server stops or the user interrupts."""
        # After Ctrl-C in a join, Python takes the thread for ended, and `close` would not wait.
        while self._thread.is_alive():
            time.sleep(0.2)

    def close(self) -> None:
        """Stop, once the work that the last edit left is done."""
        self._launchers.close()
        self._server.should_exit = True
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def review_analysis(
    analysis: StrPath,
    *,
    draft: StrPath | None = None,
    draft_encoding: str | None = None,
    voices: StrPath | None = None,
    glossary: StrPath | None = None,
    rewrite: bool = False,
    port: int | None = None,
    browser: bool = True,
    progress: Callable[[str, float], None] = lambda stage, done: None,
) -> Review:
    """Serve the review page in the background, and open it in a browser.

    `analysis` may be a book, which is analysed first. With a `draft`, the page opens at the
    translator's desk; the options that go with it are as for `translate`.
    """
    path, book, desk = Path(analysis), None, None
    if draft is None and (draft_encoding or voices or glossary or rewrite):
        raise KowairoError("--draft-encoding, --voices, --glossary and --rewrite need a --draft.")
    if not is_analysis(path):
        for message in analyzed(book := path, progress, save=True).messages:
            logging.getLogger("kowairo").warning("%s", message)
        path = usual_path(book)
    editor = Editor(path)
    if draft is not None:
        from kowairo.translation.desk import Desk

        desk = Desk(
            editor,
            draft,
            draft_encoding=draft_encoding,
            voices=voices,
            glossary=glossary,
            rewrite=rewrite,
            progress=progress,
        )
    running = Review(editor, port, desk, book)
    if browser:
        running.open_browser()
    return running


def _listen(port: int | None) -> socket.socket:
    if port is None:
        # Keeping to one port lets the browser remember the theme, and suits a forwarded port.
        with suppress(OSError):
            return socket.create_server((_HOST, _USUAL_PORT))
    if not 0 <= (port or 0) < 1 << 16:
        raise KowairoError(f"There is no port {port}; choose one from 1 to 65535.")
    try:
        return socket.create_server((_HOST, port or 0))
    except OSError as error:
        raise KowairoError(f"Port {port} is in use or reserved; choose another.") from error
