"""Serving HTTPS."""

import ssl

from qclust import InputError


def server_context(certificate: str, key: str, stall_seconds: float) -> ssl.SSLContext:
    """The context for callers' connections, which fail if a caller stalls for that long."""

    class Socket(ssl.SSLSocket):
        # gunicorn makes its sockets block with no timeout, and a TLS socket that does so ignores the kernel's own.
        def settimeout(self, seconds: float | None) -> None:
            super().settimeout(stall_seconds if seconds is None else seconds)

        def setblocking(self, blocks: bool) -> None:
            self.settimeout(None if blocks else 0)

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.sslsocket_class = Socket
    try:
        context.load_cert_chain(certificate, key, password="")  # with none, OpenSSL would ask at the terminal
    except OSError:
        reason = f"[{certificate}] and [{key}] are not a certificate and its key."
        raise InputError(f"{reason} Give --tls-cert and --tls-key as PEM files, with no password.") from None
    return context
