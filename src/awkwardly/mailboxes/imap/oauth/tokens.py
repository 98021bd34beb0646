"""One account's tokens: the lasting refresh token in the keyring, and the short-lived access token in memory."""

import json
import logging
import time
from dataclasses import asdict, dataclass, field, replace

from oauthlib.oauth2 import OAuth2Error, WebApplicationClient

from awkwardly.errors import MailboxError
from awkwardly.mailboxes.imap import keychain
from awkwardly.mailboxes.imap.address import Server
from awkwardly.mailboxes.imap.oauth.consent import Consent
from awkwardly.mailboxes.imap.oauth.service import Answer, Service, cause_of
from awkwardly.mailboxes.login import Login, Prompt
from awkwardly.mailboxes.source import RefusedError

_MARGIN_SECONDS = 60  # a token with less time left might end on its way to the mail server
_WITHDRAWN = ("invalid_grant", "invalid_client", "interaction_required", "consent_required", "login_required")


@dataclass(frozen=True, slots=True)
class Grant:
    """What is kept from a sign-in to renew the access token. It is valid only for this issuer and client."""

    issuer: str
    client_id: str
    token_endpoint: str
    client_secret: str | None = field(repr=False)
    refresh_token: str = field(repr=False)


class Tokens:
    def __init__(self, server: Server, login: Login, entry: str) -> None:
        issuer = login.issuer or server.provider.issuer
        if not issuer.startswith("https://"):
            raise MailboxError(
                f"--client-id needs a sign-in service, and none is known for {server.host}:"
                " give --issuer https://HOST/PATH, or use a password"
            )
        self._server, self._client_id, self._entry = server, login.client_id, entry
        self._service = Service(issuer, login.ca_file)
        self._latest: Grant | None = None
        self._is_unsaved = False  # the keyring does not hold the latest grant, or not yet
        self._has_warned = False
        self._access, self._good_until, self._uses = "", 0.0, 0

    def access_token(self, *, may_be_missing: bool) -> str:
        """A token that is good now, without asking the owner. Nothing if the owner has to sign in first."""
        if time.time() < self._good_until:
            self._uses += 1
            return self._access
        grant, problem = self._grant(), "is not signed in"
        if grant and grant.refresh_token:
            try:
                return self._refresh(grant)
            except OAuth2Error as error:
                if error.error not in _WITHDRAWN:
                    raise self._service.refusal(error) from None
                problem = f"is no longer signed in ({cause_of(error)})"
        if may_be_missing:
            return ""
        raise RefusedError(
            f"{self._server.user} {problem}: run `awkwardly learn {self._server.url}` in a terminal"
        )

    def has_aged(self) -> bool:
        """Whether the access token that was last given came from memory, and not fresh from the service."""
        return self._uses > 1

    def expire(self) -> None:
        self._good_until = 0.0

    def sign_in(self, prompt: Prompt) -> str:
        endpoints, earlier, secret = self._service.endpoints(), self._grant(), None
        if self._server.provider.needs_client_secret:
            saved = earlier.client_secret if earlier else None
            hint = " (Enter keeps the saved one)" if saved else ""
            secret = prompt(f"Your registration's client secret{hint}: ").strip() or saved
        answer = Consent(self._server, self._service, endpoints, self._client_id, secret).ask(prompt)
        refresh_token = answer.get("refresh_token", "")
        self._is_unsaved = True
        self._latest = Grant(
            self._service.issuer, self._client_id, endpoints["token_endpoint"], secret, refresh_token
        )
        return self._take(answer)

    def keep(self) -> None:
        """Put the latest grant in the keyring. Without a keyring, the grant lasts only as long as the process."""
        if self._latest and self._is_unsaved:
            keychain.save_long(self._entry, json.dumps(asdict(self._latest)))
            self._is_unsaved = self._stored() != self._latest
        if self._is_unsaved and not self._has_warned:
            self._has_warned = True
            logging.getLogger(__name__).warning(
                "There is no unlocked keyring here, so the sign-in of %s lasts for this run only.",
                self._server.user,
            )

    def _refresh(self, grant: Grant) -> str:
        form = WebApplicationClient(grant.client_id).prepare_refresh_body(
            refresh_token=grant.refresh_token, client_id=grant.client_id, client_secret=grant.client_secret
        )
        answer = self._service.tokens(grant.token_endpoint, form)
        # Microsoft gives a new refresh token each time, and an old one ends after 90 days.
        self._latest = replace(grant, refresh_token=answer.get("refresh_token") or grant.refresh_token)
        if self._latest != grant and not self._is_unsaved:  # at once, since the old one may be spent
            self._is_unsaved = True
            self.keep()
        return self._take(answer)

    def _take(self, answer: Answer) -> str:
        self._access, self._uses = str(answer["access_token"]), 1
        self._good_until = answer.get("expires_at", 0) - _MARGIN_SECONDS
        return self._access

    def _grant(self) -> Grant | None:
        """The keyring comes first, since another process may have renewed the grant. But it may be locked."""
        return self._latest if self._is_unsaved else self._stored() or self._latest

    def _stored(self) -> Grant | None:
        text = keychain.load_long(self._entry)
        grant = Grant(**json.loads(text)) if text else None
        ours = grant and (grant.issuer, grant.client_id) == (self._service.issuer, self._client_id)
        return grant if ours else None
