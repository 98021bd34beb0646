from imap_fixtures import account, dovecot, keyring_passwords, start_dovecot  # noqa: F401
