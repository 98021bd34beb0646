"""The page's own files, which hold no mail."""

from hashlib import sha256
from pathlib import Path

from starlette.responses import Response

FOLDER = Path(__file__).with_name("static")
# Not left to `mimetypes`: Windows' registry often calls .js plain text, and then no module loads.
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_LASTING = {"Cache-Control": "max-age=31536000, immutable"}


def page_files() -> dict[str, Response]:
    """By path. Scripts and styles lie under a digest of them all, so a browser may keep them for good."""
    contents = {path: path.read_bytes() for path in sorted(FOLDER.iterdir()) if path.suffix in _MEDIA_TYPES}
    place = f"static/{sha256(b''.join(contents.values())).hexdigest()[:12]}/"
    page = (FOLDER / "index.html").read_text("utf-8").replace('"static/', f'"{place}')
    return {"/": Response(page, media_type="text/html")} | {
        f"/{place}{path.name}": Response(content, headers=_LASTING, media_type=_MEDIA_TYPES[path.suffix])
        for path, content in contents.items()
    }
