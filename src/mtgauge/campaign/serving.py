"""Running the server."""

import socket
from collections.abc import Callable
from ipaddress import ip_address
from os import PathLike, fspath

from mtgauge.campaign.links import DEFAULT_HOST, DEFAULT_URL, port_of
from mtgauge.campaign.store import reading, settings_of
from mtgauge.exceptions import InputError, import_extra
from mtgauge.feedback import warn


def serve(
    path: str | PathLike[str],
    *,
    host: str = DEFAULT_HOST,
    port: int | None = None,
    ready: Callable[[str], None] = lambda url: None,
) -> None:
    """Serve the campaign at `path` to its raters, until the program is interrupted.

    `port` is by default that of the links if they lead to this machine, and else 8000; 0 takes any
    free one. `ready` is called with the server's address once it listens.
    """
    uvicorn, *_ = [
        import_extra(name, "campaign", "Serving a campaign")
        for name in ("uvicorn", "fastapi", "httptools")
    ]
    from mtgauge.campaign.server import Connection, application

    with reading(fspath(path)) as db:
        linked = settings_of(db)["url"]
    with _listen(host, port_of(linked) if port is None else port) as listener:
        app = application(fspath(path))
        address, port = listener.getsockname()[:2]
        if not ip_address(address).is_loopback:
            warn(
                "Other machines can reach the server, and without HTTPS anyone on the way can "
                "read the links. Keep to a network that you trust, or put a proxy in front."
            )
        url = f"http://{f'[{address}]' if ':' in address else address}:{port}"
        ready(url)
        if linked == DEFAULT_URL != url:
            warn(f"The links begin with {DEFAULT_URL}. Put this server's address in its place.")
        config = uvicorn.Config(
            app,
            access_log=False,
            log_level="warning",
            server_header=False,
            ws="none",
            http=Connection,
            timeout_keep_alive=75,  # longer than a proxy's, and than most items take
            timeout_graceful_shutdown=5,
        )
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        ) from error
    # Connections inherit this. Without it, a reply's second packet waits 40 ms for the first.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
