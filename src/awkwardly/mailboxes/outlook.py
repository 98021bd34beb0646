"""Outlook's .msg and .pst files, through the libraries of the extra `outlook`."""

import io
import struct
from collections.abc import Iterator
from typing import IO, Any

from awkwardly.errors import MailboxError, MessageError, MissingExtraError
from awkwardly.mailboxes import mapi
from awkwardly.mailboxes.copies import NOT_A_MESSAGE, NOT_MAIL, Copy
from awkwardly.mailboxes.roles import UNREAD, role_of_folder
from awkwardly.mailboxes.source import Filing, Role, Skipped

_DAMAGED = "a damaged Outlook message"
_IN_OWN_STREAM = (0x001E, 0x001F, 0x0102)  # texts and bytes (MS-OXMSG, 2.1.2)
_SEARCH_FOLDER = 3  # the low five bits of a node's id (MS-PST, 2.2.2.1)


def read_msg(content: bytes, role: Role) -> Copy:
    try:
        from olefile import OleFileIO  # type: ignore[import-untyped]
        from oxmsg.storage import Storage
    except ImportError:
        raise MissingExtraError("Reading .msg files", "outlook") from None
    try:
        with OleFileIO(io.BytesIO(content)) as file:
            if not file.exists("__properties_version1.0"):  # old Word and Excel files start the same way
                raise MessageError(NOT_MAIL)
            top = Storage.from_ole(file)
        item = mapi.Item(
            _msg_properties(top, 32),
            [_msg_properties(each, 8) for each in top.iter_recipient_storages()],
            [_msg_properties(each, 8) for each in top.iter_attachment_storages()],
        )
    except (OSError, LookupError, ValueError, ArithmeticError, RecursionError, struct.error) as error:
        raise MessageError(_DAMAGED) from error
    return mapi.copy_of(item, role, {})


def _msg_properties(storage: Any, header_bytes: int) -> mapi.Properties:
    """The properties as raw bytes. The library's decoding fails a whole message over one missing or bad text."""
    streams = {stream.name: stream.bytes_ for stream in storage.streams}
    table = storage.properties_stream_bytes[header_bytes:]
    return {
        number: (
            kind,
            streams.get(f"__substg1.0_{number:04X}{kind:04X}", b"") if kind in _IN_OWN_STREAM else value,
        )
        for kind, number, value in struct.iter_unpack("<HH4x8s", table[: len(table) // 16 * 16])
    }


def read_pst(stream: IO[bytes], where: str) -> Iterator[Copy | Skipped]:
    try:
        import pypff
    except ImportError:
        raise MissingExtraError("Reading .pst files", "outlook") from None
    file = pypff.file()
    try:
        file.open_file_object(stream)
        folders = list(_pst_folders(file.root_folder, ()))
    except (OSError, AttributeError, RecursionError) as error:
        raise MailboxError("is cut short or damaged: export it again, or repair it with scanpst") from error
    directory: dict[str, str] = {}
    # Sent mail comes last: it often names its author only by an Exchange name that received mail explains.
    for names, folder, count in sorted(folders, key=lambda each: role_of_folder(each[0]) is Role.SENT):
        role, place = role_of_folder(names), "/".join([where, *names])
        for number in range(count):
            try:
                message = folder.get_sub_message(number)
                if role in UNREAD:
                    copy = Copy("", Filing(role), b"")
                else:
                    copy = mapi.copy_of(_pst_item(message), role, directory)
                yield copy._replace(key=f"{message.identifier}/{copy.key}")
            except MessageError as error:
                yield Skipped(place, str(error))
            except OSError:
                yield Skipped(place, _DAMAGED)


def _pst_folders(parent: Any, names: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any, int]]:
    for folder in parent.sub_folders:
        if folder.identifier & 0x1F != _SEARCH_FOLDER:
            path = (*names, folder.name or "")
            yield path, folder, folder.number_of_sub_messages
            yield from _pst_folders(folder, path)


def _pst_item(message: Any) -> mapi.Item:
    if not hasattr(message, "recipients") or not message.number_of_record_sets:
        raise MessageError(NOT_A_MESSAGE)
    return mapi.Item(
        _pst_properties(message.record_sets[0]),
        [_pst_properties(row) for row in message.recipients.record_sets] if message.recipients else [],
        [_pst_properties(row) for each in message.attachments for row in each.record_sets],
    )


def _pst_properties(row: Any) -> mapi.Properties:
    return {
        each.entry_type: (each.value_type, each.data or b"")
        for each in row.entries
        if each.entry_type in mapi.USED
    }
