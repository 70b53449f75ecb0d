"""OpenAI's chat completions: the body of a request, and what each provider's response means."""

import re
import textwrap
from functools import cache
from typing import Any

import msgspec

from kowairo.patterns import regex
from kowairo.translation.engine import CutShort, Failure, Outage, Refusal, Request, Withheld

_PASSING = frozenset((408, 409, 425, 429, *range(500, 600)))
_TOO_LONG = regex(r"request too large|context[ _](?:length|size|window)|is too long", re.I)
_FINISHED = (None, "", "stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete")
_FILTERED = regex("filter|safety|prohibited|blocklist|recitation|moderat|flagged|refusal", re.I)


def body(model: str, request: Request) -> dict[str, Any]:
    """Return what every provider needs. Limits and sampling are left to the caller."""
    roles = (("system", request.system), ("user", request.prompt))
    messages = [{"role": role, "content": content} for role, content in roles if content]
    if request.shape is None:
        return {"model": model, "messages": messages}
    schema = {"name": "reply", "strict": True, "schema": _schema(request.shape)}
    wanted = {"type": "json_schema", "json_schema": schema}
    return {"model": model, "messages": messages, "response_format": wanted}


@cache
def _schema(shape: type) -> Any:
    """Return a type's JSON Schema as strict mode wants it: closed, all required, with no refs."""
    whole = msgspec.json.schema(shape)

    def strict(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return strict(whole["$defs"][node["$ref"].rpartition("/")[2]])
        if "properties" in node:
            fields = {name: strict(value) for name, value in node["properties"].items()}
            closed = {"required": list(fields), "additionalProperties": False}
            return {"type": "object", "properties": fields, **closed}
        if "items" in node:
            return {"type": "array", "items": strict(node["items"])}
        return {"type": "string"} | {name: node[name] for name in ("type", "enum") if name in node}

    return strict(whole)


class Error(Exception):
    """A provider's error, from the status line or from inside a 200."""

    def __init__(self, status: int, error: object) -> None:
        details = error if isinstance(error, dict) else {"message": error or ""}
        code = details.get("code")
        self.status = status if status != 200 else code if isinstance(code, int) else 502
        self.message = str(details.get("message") or details.get("detail") or "")
        self.whole = str(error)

    @property
    def is_out_of_credit(self) -> bool:
        return self.status == 402 or "insufficient_quota" in self.whole

    @property
    def is_about_the_text(self) -> bool:
        """OpenRouter's moderation answers 403, as a bad key may elsewhere."""
        return bool(_FILTERED.search(self.whole)) or "content_policy" in self.whole

    @property
    def is_too_long(self) -> bool:
        """OpenAI answers 429 to a request that is over the account's limit for a whole minute."""
        return self.status == 413 or bool(_TOO_LONG.search(self.whole))

    @property
    def is_passing(self) -> bool:
        """Whether the same request may succeed later."""
        return self.status in _PASSING and not (self.is_out_of_credit or self.is_too_long)

    @property
    def retry_delay(self) -> str | None:
        """The seconds that Gemini asks for, in the body instead of in Retry-After."""
        found = re.search(r"retryDelay\W+([\d.]+)s", self.whole)
        return found[1] if found else None

    def describe(self, secret: str = "") -> str:
        return f"HTTP {self.status}: {printable(self.message, secret)}".rstrip(": .")

    def failure(self, secret: str = "") -> Outage:
        kind = Outage if self.is_passing else Withheld if self.is_about_the_text else Refusal
        return kind(f"the server answered {self.describe(secret)}")


def printable(text: str, secret: str = "") -> str:
    """Make a server's words fit to show: it may repeat the key, or send terminal codes."""
    text = "".join(c if c.isprintable() else " " for c in text[:10_000])
    return textwrap.shorten(text.replace(secret, "[key]") if secret else text, 160, placeholder="…")


class _Part(msgspec.Struct):
    type: str = "text"
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class _Completion(msgspec.Struct):
    choices: list[_Choice] | None = None
    usage: Any = None


def reply_in(status: int, response: object) -> str:
    """Return the text of a decoded response. Raise `Error`, or `Failure` if it is unfinished."""
    if isinstance(response, list) and response:
        response = response[0]  # Gemini wraps its errors in a list.
    error = response.get("error") if isinstance(response, dict) else None
    if error or status != 200:
        raise Error(status, error or response)
    try:
        completion = msgspec.convert(response, _Completion)
    except msgspec.ValidationError:
        completion = _Completion()
    if completion.choices is None and completion.usage is None:
        raise Outage("the server's reply was not a chat completion")
    # A prompt that Gemini blocks may get no choice at all.
    choice = completion.choices[0] if completion.choices else _Choice()
    if choice.error:
        raise Error(status, choice.error)
    reason = (choice.finish_reason or "").lower()
    if choice.message and choice.message.refusal:
        raise Withheld("the model refused to answer")
    if reason in ("length", "model_length", "max_tokens"):
        raise CutShort
    if _FILTERED.search(reason) or (choice.message is None and reason in _FINISHED):
        raise Withheld("the server's content filter withheld the reply")
    if reason not in _FINISHED or choice.message is None:
        raise Failure(f"the server broke off the reply ({printable(reason)})")
    content = choice.message.content or ""
    if isinstance(content, str):
        return content
    return "".join(part.text for part in content if part.type == "text")
