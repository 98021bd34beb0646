"""IMAP accounts (RFC 3501), through IMAPClient."""
