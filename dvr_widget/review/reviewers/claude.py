"""Claude, or any server that speaks the Messages API, through the Anthropic SDK."""

import asyncio
import base64
import os
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from dvr_widget.errors import DvrError
from dvr_widget.review.reply import reply_schema
from dvr_widget.review.reviewers.base import Answer, Request, VisionReviewer, cancelled, failed

if TYPE_CHECKING:
    from anthropic import AsyncAnthropic
    from anthropic.types import Message

# Opus 5.6 obliges most accounts to 30-day data retention, which a confidential lens may not allow.
DEFAULT_MODEL = "claude-opus-5-5"
_POLL = 0.05
_NO_KEY = "no-key"

_TRY_AGAIN = "run the review again"
_STOPS = {
    "max_tokens": ("The reply was cut off at the token limit", "raise max_tokens"),
    "refusal": ("The model declined to review the picture", "reword the intent, or choose another model"),
    "model_context_window_exceeded": ("The pictures do not fit the model's context", "choose a larger model"),
    None: ("The reply's stream ended early", f"check the connection and {_TRY_AGAIN}"),
}
_STATUSES = {
    400: ("rejected the request", "check that the model takes images and structured output"),
    401: ("did not accept the API key", "check ANTHROPIC_API_KEY"),
    402: ("asks for payment", "check the account's billing"),
    403: ("denied access", "check what the key is allowed to use"),
    404: ("does not know the model or the address", "check the model's name, and leave /v1 off the base URL"),
    413: ("found the pictures too large", "use a server that takes larger requests"),
    429: ("is limiting requests", f"wait a minute and {_TRY_AGAIN}"),
    529: ("is overloaded", f"wait a minute and {_TRY_AGAIN}"),
}


class ClaudeReviewer(VisionReviewer):
    """Send the panels and the prompt to Claude.

    Parameters
    ----------
    model
        By default the value of ``DVR_MODEL``, else ``claude-opus-5-5``.
    base_url
        Another Messages server, without ``/v1``. Credentials in the environment are not sent to it.
    api_key
        By default the SDK finds one: ``ANTHROPIC_API_KEY``, a token or a profile.
    max_tokens
        The most that the model may spend on thinking and replying.
    timeout
        Seconds to wait on a silent server.
    """

    name = "claude"

    def __init__(
        self,
        model: str | None = None,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        max_tokens: int = 32_000,
        timeout: float = 300.0,
    ) -> None:
        if base_url is not None and not base_url.lower().startswith(("http://", "https://")):
            raise DvrError("bad_argument", "The base URL must start with http:// or https://; correct it.")
        self.model = model or os.environ.get("DVR_MODEL") or DEFAULT_MODEL
        self._base_url = base_url
        # Given no key of its own, the SDK would send the environment's to any address.
        self._api_key = api_key or (_NO_KEY if base_url else None)
        self._max_tokens = max_tokens
        self._timeout = timeout

    def _client(self) -> "AsyncAnthropic":
        import anthropic

        try:
            timeout = anthropic.Timeout(self._timeout, connect=min(self._timeout, 10))
            return anthropic.AsyncAnthropic(api_key=self._api_key, base_url=self._base_url, timeout=timeout)
        except anthropic.AnthropicError as error:
            raise failed(
                f"The Anthropic credentials cannot be loaded ({error})",
                "mend that profile, or set ANTHROPIC_API_KEY",
            ) from None

    @property
    def has_credentials(self) -> bool:
        try:
            return _is_signed(self._client())
        except DvrError:
            return False

    @property
    def destination(self) -> str:
        return f"{self.model} at {_host(self._client())}"

    def ask(self, request: Request) -> Answer:
        # A notebook's thread already runs an event loop, so the call gets a thread of its own.
        abandon = threading.Event()
        with ThreadPoolExecutor(1, "dvr-claude") as pool:
            call = pool.submit(asyncio.run, self._ask_until_cancelled(request, abandon))
            try:
                while not wait([call], _POLL).done:
                    pass
            finally:
                abandon.set()
        message = call.result()
        text = "".join(block.text for block in message.content if block.type == "text").encode(
            "utf-8", "replace"
        )
        request.reply_path.write_bytes(text)
        if message.stop_reason != "end_turn":
            raise failed(
                *_STOPS.get(
                    message.stop_reason, (f"The model stopped early ({message.stop_reason})", _TRY_AGAIN)
                )
            )
        return Answer(text, message.model, message.usage.input_tokens, message.usage.output_tokens)

    async def _ask_until_cancelled(self, request: Request, abandon: threading.Event) -> "Message":
        # Only cancelling an asynchronous call both wakes the reader and closes the connection.
        async with self._client() as client:
            if not _is_signed(client):
                raise failed(
                    "No Anthropic credentials are configured",
                    "set ANTHROPIC_API_KEY, or use the geometry screen",
                )
            call = asyncio.create_task(self._stream(client, request))
            while not call.done():
                if request.cancel.is_set() or abandon.is_set():
                    call.cancel()
                await asyncio.wait([call], timeout=_POLL)
            if call.cancelled():
                raise cancelled()
            if error := call.exception():
                raise _explain(error, client) from None
            return call.result()

    async def _stream(self, client: "AsyncAnthropic", request: Request) -> "Message":
        content: list[Any] = []
        for name, png in request.pictures.items():
            source = {
                "type": "base64",
                "media_type": "image/png",
                "data": base64.b64encode(png).decode("ascii"),
            }
            content += [{"type": "text", "text": name}, {"type": "image", "source": source}]
        content.append({"type": "text", "text": request.prompt})
        request.report(f"sending the picture to {_host(client)}")
        # A raw schema, not a model class: the SDK's own parsing hides why a reply stopped.
        async with client.messages.stream(
            model=self.model,
            max_tokens=self._max_tokens,
            messages=[{"role": "user", "content": content}],
            output_config={"format": {"type": "json_schema", "schema": reply_schema()}},
        ) as stream:
            async for event in stream:
                if event.type == "message_start":
                    request.report("the model is looking")
                elif event.type == "content_block_start" and event.content_block.type == "text":
                    request.report("the model is writing its reply")
            return await stream.get_final_message()


def _is_signed(client: "AsyncAnthropic") -> bool:
    return bool(client.api_key or client.auth_token or client.credentials)


def _host(client: "AsyncAnthropic") -> str:
    return urlsplit(str(client.base_url)).netloc.rpartition("@")[2]


def _explain(error: BaseException, client: "AsyncAnthropic") -> DvrError:
    import anthropic

    host = _host(client)
    said = str(error) or type(error).__name__
    if isinstance(error, anthropic.APIStatusError) and isinstance(error.body, dict):
        inner = error.body.get("error")
        said = str(inner.get("message", said)) if isinstance(inner, dict) else said
    # A server may quote the key back in its complaint.
    for secret in filter(None, (client.api_key, client.auth_token)):
        said = said.replace(secret.strip(), "[key]")
    said = " ".join(said.split())[:200].rstrip(".")
    if isinstance(error, anthropic.APIStatusError):
        if error.status_code < 400:
            return failed(f"{host} broke off its reply ({said})", _TRY_AGAIN)
        cause, remedy = _STATUSES.get(error.status_code, ("failed", _TRY_AGAIN))
        return failed(f"{host} {cause} (HTTP {error.status_code}: {said})", remedy)
    if "Timeout" in type(error).__name__:
        return failed(f"{host} stopped answering", f"check the connection and {_TRY_AGAIN}")
    if isinstance(error, anthropic.APIConnectionError):
        return failed(
            f"{host} could not be reached", "check the network and the base URL, or use the geometry screen"
        )
    return failed(
        f"The reply from {host} was broken off or garbled ({said})", f"check the base URL and {_TRY_AGAIN}"
    )
