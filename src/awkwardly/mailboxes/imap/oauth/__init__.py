"""Signing in through a browser (OAuth 2), with an application that the owner has registered."""

from awkwardly.mailboxes.imap.oauth.tokens import Tokens

__all__ = ["Tokens"]
