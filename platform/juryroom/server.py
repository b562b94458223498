"""The web server."""

import ipaddress
import signal
import socket
import sys

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from studies.formats.limits import MAX_FILE_BYTES
from tenancy.refusals import Refusal

THREADS = 12


def listen(host: str, port: int) -> tuple[socket.socket, str]:
    """Returns the socket, and the address at which others find it."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Refusal(f"Cannot listen on {host} port {port}: {error.strerror}. Try another --port or --host.") from None
    bound, port = listener.getsockname()[:2]
    if ipaddress.ip_address(bound).is_unspecified:
        host = socket.gethostname()
    return listener, f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run_server(listener: socket.socket) -> None:
    application = get_wsgi_application()
    get_resolver().url_patterns  # noqa: B018  Loads every view now, and not in the first visitor's request.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    waitress.serve(
        application,
        sockets=[listener],
        threads=THREADS,
        connection_limit=900,
        asyncore_use_poll=True,
        url_scheme=settings.SITE_URL.partition(":")[0],
        # Room for the form around the file, so that a file just past the limit gets our own message.
        max_request_body_size=MAX_FILE_BYTES + 2**20,
        ident="juryroom",
    )
