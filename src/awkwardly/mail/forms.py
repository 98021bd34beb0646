"""A contact form's mail. It has the web site's or the owner's address in From, and the visitor's in Reply-To."""

import re

from awkwardly.mail.addresses import canonical, domain_of
from awkwardly.mail.headers import Headers
from awkwardly.mail.message import Address
from awkwardly.mail.words import any_of

_FORM = re.compile(rf"(?<![^\W_]){any_of('form_words')}(?![^\W_])")
_SCRIPT_HEADERS = ("x-php-originating-script", "x-php-script", "x-wpcf7-content-type")
_SCRIPT_MAILERS = ("php", "drupal", "wpmailsmtp", "typo3", "nodemailer")
_NOT_FROM_A_FORM = ("in-reply-to", "list-id", "list-unsubscribe", "bcc", "user-agent")


def visitor(
    headers: Headers,
    sender: Address,
    recipients: tuple[Address, ...],
    reply_to: tuple[Address, ...],
    subject: str,
) -> Address | None:
    """The person who filled in the form, or None if this message does not come from a contact form."""
    if len(reply_to) != 1 or not recipients or not headers.keys().isdisjoint(_NOT_FROM_A_FORM):
        return None
    author, readers = canonical(sender.email), {canonical(one.email) for one in recipients}
    if canonical(reply_to[0].email) in ("", author, *readers):
        return None
    site = domain_of(author)
    within_site = all(domain_of(one) == site for one in readers)
    scripted = not headers.keys().isdisjoint(_SCRIPT_HEADERS) or headers.get(
        "x-mailer", ""
    ).lower().startswith(_SCRIPT_MAILERS)
    says_so = _FORM.search(f"{sender.name} {author.partition('@')[0]} {subject[:200]}".lower()) is not None
    from_outside = domain_of(reply_to[0].email) != site
    is_form = readers == {author} or (
        from_outside and (says_so or (within_site and (scripted or author in readers)))
    )
    return reply_to[0] if is_form else None
