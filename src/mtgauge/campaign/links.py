"""Private links. The file keeps only a digest of each, so it can be shared without them."""

import hashlib
import secrets
import sqlite3
from urllib.parse import urlsplit

from mtgauge.campaign.design import OWNER
from mtgauge.campaign.store import settings_of
from mtgauge.exceptions import InputError

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000
DEFAULT_URL = f"http://{DEFAULT_HOST}:{DEFAULT_PORT}"


def new_token() -> str:
    # In hexadecimal, because chat and mail programs drop a "-" or "_" at the end of a link.
    return secrets.token_hex(16)


def digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


def link(url: str, name: str, token: str) -> str:
    """Make a link. The token follows "#", which browsers never send, so nothing can log it."""
    return f"{url.rstrip('/')}/{OWNER if name == OWNER else ''}#{token}"


def base_url(db: sqlite3.Connection, url: str | None) -> str:
    """Check and return the address that links begin with: `url`, or the campaign's own."""
    url = url or str(settings_of(db)["url"])
    check_url(url)
    return url


def port_of(url: str) -> int:
    """Choose the port to listen on: that of the links, unless they lead to a proxy."""
    parts = urlsplit(url)
    is_direct = parts.scheme == "http" and parts.hostname in (DEFAULT_HOST, "localhost")
    return parts.port if is_direct and parts.port else DEFAULT_PORT


def check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or "#" in url or "?" in url:
        raise InputError(
            f"Cannot make links from {url!r}. Give the address that raters will open, such as "
            "https://example.org/study."
        )
