"""Whose certificates are trusted."""

import ssl

import truststore

from awkwardly.errors import MailboxError


def tls_context(ca_file: str, *, system_too: bool = False) -> ssl.SSLContext:
    """Trusts the authority in `ca_file`, or else those that the operating system trusts.

    OpenSSL's own list will not do: it is empty in python.org's build for macOS, and lacks an employer's authority.
    """
    try:
        if ca_file and not system_too:
            return ssl.create_default_context(cafile=ca_file)
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if ca_file:
            context.load_verify_locations(ca_file)
    except ssl.SSLError:
        raise MailboxError(f"{ca_file} is not a PEM certificate: check --ca-file") from None
    except OSError as error:
        raise MailboxError(f"{ca_file} cannot be read ({error.strerror}): check --ca-file") from None
    return context


def distrust(host: str, error: ssl.SSLCertVerificationError) -> MailboxError:
    return MailboxError(
        f"the certificate of {host} is not trusted ({error.verify_message}): "
        "check the host's name, or name a private authority with --ca-file"
    )
