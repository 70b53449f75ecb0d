"""Any server that speaks OpenAI's chat completions."""

import ipaddress
import logging
import math
import os
import time
from collections.abc import Container
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import SplitResult, urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import ConnectTimeoutError, ReadTimeoutError
from urllib3.util import Retry

from kowairo.errors import KowairoError
from kowairo.translation import completions
from kowairo.translation.completions import Error, printable
from kowairo.translation.engine import CutShort, Outage, Request

KEY = "KOWAIRO_API_KEY"
BATCH = 150
_OPENAI_KEY = "OPENAI_API_KEY"
_ENDPOINT = "/chat/completions"
_CONNECT_SECONDS = 10
_TEMPERATURE = 0.6
"""Sent because Ollama's endpoint otherwise samples at 1.0, whatever the model's own setting."""
_OPTIONAL = {
    "max_tokens": ("max_tokens", "max tokens"),
    "temperature": ("temperature",),
    "response_format": ("response_format", "response format", "schema", "structured output"),
}
"""The parameters that a server may refuse, and the words by which its error names them."""
_STRUCTURE = frozenset({"system", "response_format"})
_PAUSES = (1, 2, 4, 8)
_RATE_LIMIT_PAUSES = (2, 8, 20, 40, 60)
"""In seconds. They add up to more than the minute over which most limits are counted."""
_LONGEST_PAUSE = 600
_TOO_LONG = "the request was too long for the server's context"
_FEWEST_CHARACTERS_A_TOKEN, _MOST_CHARACTERS_A_TOKEN = 3, 7
"""English has about four. With more than the most, the server may have cut a prompt."""
# A request that timed out may have been paid for, so it is sent again only once.
_RETRY = Retry(
    connect=2, read=1, other=0, allowed_methods=["POST"], respect_retry_after_header=False
)


class Server:
    """`timeout` is the seconds to wait for each reply. The key comes from the environment."""

    def __init__(
        self, url: str, model: str, *, batch: int = BATCH, jobs: int = 1, timeout: float = 600
    ) -> None:
        if not (batch >= 1 and jobs >= 1 and 0 < timeout < 1e6):
            raise KowairoError("The batch, the jobs and the time-out must be positive numbers.")
        self.name, self.batch, self.jobs = model.strip(), batch, jobs
        address = _address(url)
        self._url = address.geturl()
        self._shown = f"{address.scheme}://{address.netloc}"
        self._key = _key(address)
        self._timeout = timeout
        self._dropped: set[str] = set()
        self._too_long = math.inf
        self._runs_on = self._was_reached = self._has_answered = False
        self._session = requests.Session()
        self._session.mount(f"{address.scheme}://", HTTPAdapter(jobs, jobs, _RETRY))
        # A proxy would take the book off this machine, and could not reach the server anyway.
        self._session.trust_env = not _is_loopback(address.hostname or "")

    def complete(self, prompt: str, most_tokens: int) -> str:
        return self.chat(Request(prompt, most_tokens))

    def chat(self, request: Request) -> str:
        body = completions.body(self.name, request) | {"temperature": _TEMPERATURE}
        is_limited = "max_tokens" not in self._dropped
        try:
            return self._negotiate(body | {"max_tokens": request.most_tokens})
        except CutShort:
            if self._runs_on or not is_limited or _size(body) >= self._too_long:
                raise
        # The limit stops a small model that runs on, but one that thinks first uses it up.
        # One request without it tells which kind this is.
        try:
            reply = self._negotiate(body)
        except (CutShort, Outage):
            self._runs_on = True
            raise CutShort from None
        self._dropped.add("max_tokens")
        return reply

    def is_answered(self, topic: str) -> bool:
        return False

    def flush(self) -> None:
        """Nothing is ever pending."""

    def _negotiate(self, body: dict[str, Any]) -> str:
        """Send a request, and again without any optional parameter that the server refuses."""
        body = _without(body, self._dropped)
        try:
            return self._send(body)
        except Error as error:
            said = error.whole.lower() if error.status in (400, 422) else ""
            refused = {n for n, words in _OPTIONAL.items() if any(w in said for w in words)}
            # A limit on the reply counts towards the size of a request.
            refused |= {"max_tokens"} if error.is_too_long else set()
            if not refused & body.keys():
                may_be_the_form = said and not (error.is_too_long or error.is_about_the_text)
                # Some models take no system message or no schema, and say so in other words.
                bare = _without(body, _STRUCTURE)
                if may_be_the_form and not self._has_answered and bare != body:
                    with suppress(Error):
                        reply = self._send(bare)
                        self._dropped |= _STRUCTURE
                        return reply
                raise self._verdict(error) from None
        self._dropped |= refused
        return self._negotiate(body)

    def _send(self, body: dict[str, Any], retries: int = 0) -> str:
        if _size(body) >= self._too_long:
            raise CutShort(_TOO_LONG)
        response = self._post(body)
        if 300 <= response.status_code < 400:
            target = printable(response.headers.get("Location", ""), self._key)
            raise KowairoError(
                f"{self._shown} redirects to {target}, which is not followed; "
                "name that server yourself if you trust it."
            )
        try:
            content = response.json()
        except (ValueError, RecursionError):
            content = response.reason
        self._check_context(body, response)
        try:
            self._has_answered |= response.ok
            return completions.reply_in(response.status_code, content)
        except Error as error:
            pauses = _RATE_LIMIT_PAUSES if error.status == 429 else _PAUSES
            if not error.is_passing or retries >= len(pauses):
                raise
            asked = _seconds(response.headers.get("Retry-After") or error.retry_delay)
        time.sleep(pauses[retries] if asked is None else min(asked, _LONGEST_PAUSE))
        return self._send(body, retries + 1)

    def _check_context(self, body: dict[str, Any], response: requests.Response) -> None:
        """Ollama drops the start of a prompt that is too long, and only its token count tells.

        The count is then its context length or half of it, give or take a few. That may be chance,
        so a longer prompt is sent to see whether the count grows.
        """
        *earlier, last = body["messages"]
        size, read = _size(body), _tokens_read_by_ollama(response)
        if read > 500 and ((read + 8) % 512 < 16 or read * _MOST_CHARACTERS_A_TOKEN < size):
            longer = [*earlier, last | {"content": last["content"] + " and so on" * 20}]
            probe = self._post({"model": self.name, "messages": longer, "max_tokens": 1})
            if abs(_tokens_read_by_ollama(probe) - read) < 8:
                if self._too_long == math.inf:
                    logging.getLogger("kowairo").warning(
                        f"{self._shown} reads only {read:,} tokens, so it gets shorter requests. "
                        "For a better result, start Ollama with OLLAMA_CONTEXT_LENGTH=32768."
                    )
                self._too_long = min(size, _FEWEST_CHARACTERS_A_TOKEN * read)
                raise CutShort(_TOO_LONG)

    def _post(self, body: dict[str, Any]) -> requests.Response:
        try:
            response = self._session.post(
                self._url,
                json=body,
                auth=self._authorise,
                timeout=(min(_CONNECT_SECONDS, self._timeout), self._timeout),
                allow_redirects=False,
            )
        except requests.RequestException as error:
            # Nothing is chained, since the request holds the key.
            raise self._explain(error) from None
        self._was_reached = True
        return response

    def _authorise(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _explain(self, error: requests.RequestException) -> Exception:
        reason = getattr(error.args[0], "reason", error.args[0]) if error.args else None
        if isinstance(error, requests.exceptions.SSLError) and not self._was_reached:
            return KowairoError(
                f"Cannot connect securely to {self._shown}: its certificate is not trusted, "
                "or it speaks only http."
            )
        if isinstance(error, requests.exceptions.ProxyError) and not self._was_reached:
            return KowairoError(f"Cannot reach {self._shown} through the proxy that is set.")
        if isinstance(reason, ConnectTimeoutError) and not self._was_reached:
            return KowairoError(f"Cannot reach {self._shown}; is the server running there?")
        if isinstance(reason, ReadTimeoutError):
            return Outage(f"the request timed out after {self._timeout:g} s")
        return Outage("the connection to the server was lost")

    def _verdict(self, error: Error) -> Exception:
        """Return what ends the run, or else what fails this one request."""
        said, status = error.describe(self._key), error.status
        if status == 401 or (status == 403 and not error.is_about_the_text):
            remedy = "check the key" if self._key else f"set {KEY} to your key"
            return KowairoError(f"{self._shown} refused access ({said}); {remedy}.")
        if error.is_out_of_credit or status in (404, 405):
            remedy = "your credit" if error.is_out_of_credit else "the address and the model's name"
            return KowairoError(f"{self._shown} refused the request ({said}); check {remedy}.")
        return error.failure(self._key)


def _without(body: dict[str, Any], names: Container[str]) -> dict[str, Any]:
    """Leave out some parameters. A system message is left out by joining it to the user's."""
    if "system" in names:
        content = "\n\n".join(message["content"] for message in body["messages"])
        body = body | {"messages": [{"role": "user", "content": content}]}
    return {name: value for name, value in body.items() if name not in names}


def _size(body: dict[str, Any]) -> int:
    return sum(len(message["content"]) for message in body["messages"])


def _tokens_read_by_ollama(response: requests.Response) -> int:
    with suppress(LookupError, TypeError, ValueError, RecursionError):
        content = response.json()
        if content["system_fingerprint"] == "fp_ollama":
            return int(content["usage"]["prompt_tokens"])
    return 0


def _seconds(delay: str | None) -> float | None:
    """Read Retry-After, which is a number of seconds or a date."""
    with suppress(TypeError, ValueError):
        return max(0.0, float(delay or ""))
    with suppress(TypeError, ValueError):
        return max(0.0, parsedate_to_datetime(delay or "").timestamp() - time.time())
    return None


def _address(url: str) -> SplitResult:
    """Return the endpoint, from a server's address with or without its scheme and path."""
    url = url.strip()
    try:
        address = urlsplit(url if "://" in url else f"//{url}")
        host, _ = address.hostname or "", address.port
        scheme = address.scheme or ("http" if _is_loopback(host) else "https")
        path = address.path.rstrip("/").removesuffix(_ENDPOINT) or "/v1"
        address = address._replace(scheme=scheme, path=path + _ENDPOINT, fragment="")
        requests.Request("POST", address.geturl()).prepare()
    except ValueError:
        scheme = ""
    if scheme not in ("http", "https"):
        raise KowairoError("The server's address must be a URL such as http://localhost:8080/v1.")
    if "@" in address.netloc:
        raise KowairoError(f"The server's address must hold no password; set {KEY} instead.")
    return address


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def _key(address: SplitResult) -> str:
    """OpenAI's variable is often set for other work, so nobody else is ever sent it."""
    host = address.hostname or ""
    is_openai = (address.scheme, host) == ("https", "api.openai.com")
    name = _OPENAI_KEY if KEY not in os.environ and is_openai else KEY
    key = os.environ.get(name, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise KowairoError(f"{name} holds a character that no key can have.")
    return key
