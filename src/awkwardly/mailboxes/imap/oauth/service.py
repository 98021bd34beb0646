"""Requests to a sign-in service. oauthlib writes and reads them, and urllib carries them."""

import json
import ssl
import urllib.request
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit

from oauthlib.oauth2 import OAuth2Error
from oauthlib.oauth2.rfc6749.errors import raise_from_error
from oauthlib.oauth2.rfc6749.parameters import parse_token_response

from awkwardly.errors import MailboxError
from awkwardly.mail.text import one_line
from awkwardly.mailboxes.imap.tls import distrust, tls_context
from awkwardly.mailboxes.source import OfflineError, RefusedError

Answer = dict[str, Any]

_TIMEOUT_SECONDS = 30
_PASSING_ERRORS = ("temporarily_unavailable", "server_error")  # RFC 6749, 4.1.2.1


@dataclass(frozen=True, slots=True)
class Service:
    issuer: str
    ca_file: str

    @property
    def host(self) -> str:
        return urlsplit(self.issuer).netloc

    def endpoints(self) -> dict[str, str]:
        """The addresses that the service publishes (OpenID Connect Discovery, 4), if they are under TLS."""
        try:
            found = self.ask(f"{self.issuer.rstrip('/')}/.well-known/openid-configuration")
        except OAuth2Error as error:
            raise self.refusal(error) from None
        secure = {name: url for name, url in found.items() if str(url).startswith("https://")}
        if not {"authorization_endpoint", "token_endpoint"} <= secure.keys():
            raise MailboxError(f"{self.issuer} names no https:// addresses for signing in: check --issuer")
        return secure

    def tokens(self, url: str, form: str) -> Answer:
        return dict(parse_token_response(json.dumps(self.ask(url, form))))

    def ask(self, url: str, form: str | None = None) -> Answer:
        """The service's own refusal is raised as an OAuth2Error."""
        status, body = self._request(url, form)
        try:
            answer = dict(json.loads(body))
        except (ValueError, TypeError):
            answer = {}
        busy = status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.TOO_MANY_REQUESTS
        if busy or answer.get("error") in _PASSING_ERRORS:
            raise OfflineError(f"{self.host} takes no sign-in just now (status {status}): try again later")
        if "error" in answer:
            raise_from_error(answer["error"], answer)
        if status != HTTPStatus.OK or not answer:
            raise MailboxError(
                f"{url} does not answer as a sign-in service (status {status}): check --issuer"
            )
        return answer

    def refusal(self, error: OAuth2Error) -> RefusedError:
        advice = "check --client-id against your registration (docs/imap.md)"
        if error.error in ("access_denied", "authorization_declined", "consent_required"):
            advice = "run again and allow access; at work, an administrator may have to consent first"
        elif error.error == "expired_token":
            advice = "run again for a new code"
        return RefusedError(f"{self.host} refused the sign-in ({cause_of(error)}): {advice}")

    def _request(self, url: str, form: str | None) -> tuple[int, bytes]:
        context = tls_context(self.ca_file, system_too=True)
        request = urllib.request.Request(url, form.encode() if form else None, {"Accept": "application/json"})
        try:
            try:
                response = urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS, context=context)
            except HTTPError as refusal:  # its body says why
                response = refusal
            with response:
                return response.status, response.read()
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise distrust(self.host, cause) from None
            raise OfflineError(
                f"cannot reach {self.host} ({one_line(str(cause))}): check the network"
            ) from None


def cause_of(error: OAuth2Error) -> str:
    """Microsoft's description ends in ids that only its own support can use."""
    return one_line(str(error.description or error.error).partition("Trace ID")[0])[:300]
