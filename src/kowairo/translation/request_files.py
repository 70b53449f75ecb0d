"""A model that is reached through files, in the format of OpenAI's Batch API."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

import msgspec

from kowairo import files
from kowairo.errors import KowairoError, Waiting
from kowairo.files import StrPath, outputs
from kowairo.translation import completions
from kowairo.translation.cache import key_of
from kowairo.translation.engine import Failure, Outage, Pending, Request
from kowairo.translation.server import BATCH

UNNAMED = "MODEL"
REQUESTS, REPLIES, ANSWERED = "requests.jsonl", "replies.jsonl", "answered.jsonl"


class RequestFiles:
    """Writes what is still needed to `requests.jsonl` in `folder`, and reads `replies.jsonl`.

    Every reply is copied to `answered.jsonl`, so the user may replace `replies.jsonl` with each
    batch's results. A run asks its questions again in the same order, and finds them answered.
    """

    jobs = 1

    def __init__(self, folder: StrPath, model: str | None = None, *, batch: int = BATCH) -> None:
        if batch < 1:
            raise KowairoError("The batch must be a positive number.")
        self.name, self.batch = (model or "").strip() or UNNAMED, batch
        self.folder = Path(folder)
        self._tries: Counter[str] = Counter()
        self._pending: list[dict[str, Any]] = []
        files.make_folder(self.folder)
        outputs.check(self.folder / REQUESTS, signature=_is_requests)
        self._errors: dict[str, str] = {}
        self._replies = self._collect()

    def complete(self, prompt: str, most_tokens: int) -> str:
        return self.chat(Request(prompt, most_tokens))

    def chat(self, request: Request) -> str:
        topic = self._id(request.topic or (request.system, request.prompt))
        self._tries[topic] += 1
        id = f"{topic}-{self._tries[topic]}"
        if id not in self._replies:
            body = completions.body(self.name, request)
            self._pending.append(
                {"custom_id": id, "method": "POST", "url": "/v1/chat/completions", "body": body}
            )
            raise Pending
        response = self._replies[id]["response"]
        try:
            return completions.reply_in(response.get("status_code", 200), response.get("body"))
        except completions.Error as error:
            raise error.failure() from None

    def is_answered(self, topic: str) -> bool:
        return f"{self._id(topic)}-1" in self._replies

    def flush(self) -> None:
        """Write the pending requests, or an empty file if there are none."""
        pending, self._pending = self._pending, []
        path = self.folder / REQUESTS
        outputs.write({path: msgspec.json.Encoder().encode_lines(pending)}, signature=_is_requests)
        if pending:
            self._tries.clear()
            size = sum(len(m["content"]) for each in pending for m in each["body"]["messages"])
            unnamed = f' Their model is "{UNNAMED}": name a real one with --model.'
            raise Waiting(
                f"Requests waiting in {path}: {len(pending):,} ({size:,} characters). Save their "
                f"replies as {self.folder / REPLIES}, and run the same command again."
                + unnamed * (self.name == UNNAMED)
                + self._why([each["custom_id"] for each in pending])
            )

    def _why(self, ids: Sequence[str]) -> str:
        """Say why requests that the user has submitted are written again."""
        if errors := [self._errors[id] for id in ids if id in self._errors]:
            return f" {len(errors):,} of them came back with an error ({errors[0]})."
        return ""

    def _id(self, topic: object) -> str:
        return key_of(self.name, topic)[:24]

    def _collect(self) -> dict[str, dict[str, Any]]:
        kept, replies = (dict(_read(self.folder / name)) for name in (ANSWERED, REPLIES))
        self._errors = {id: error for id, reply in replies.items() if (error := _error(reply))}
        replies = kept | {id: reply for id, reply in replies.items() if id not in self._errors}
        if replies != kept:
            lines = msgspec.json.Encoder().encode_lines(list(replies.values()))
            files.write_bytes(self.folder / ANSWERED, lines)
        return replies


def _read(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield a file's replies with their ids. An answer comes after any error for the same id."""
    content = files.read_bytes(path) if path.exists() else b""
    replies = []
    text = content.decode(json.detect_encoding(content), errors="replace")
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                reply = msgspec.json.decode(line)
                replies.append((not _error(reply), str(reply["custom_id"]), reply))
        except (msgspec.DecodeError, LookupError, TypeError, AttributeError) as error:
            raise KowairoError(
                f"Line {number} of {path} is not a reply in the Batch format: "
                'one line of JSON with a "custom_id" and a "response".'
            ) from error
    return ((id, reply) for _, id, reply in sorted(replies, key=itemgetter(0)))


def _error(reply: dict[str, Any]) -> str:
    """Return why a request is still to do, if it is: it expired, or the key or model was wrong."""
    if error := reply.get("error"):
        said = error.get("message") or error.get("code") if isinstance(error, dict) else error
        return completions.printable(str(said))
    if not (response := reply["response"]):
        return "no response"
    try:
        completions.reply_in(response.get("status_code", 200), response.get("body"))
    except completions.Error as error:
        return "" if error.is_about_the_text or error.is_too_long else error.describe()
    except Failure as failure:
        return str(failure) if type(failure) is Outage else ""
    return ""


def _is_requests(path: Path) -> bool:
    return outputs.head(path).startswith(b'{"custom_id"')
