"""Serving HTTPS."""

import ssl

from qclust import InputError


def server_context(certificate: str, key: str, stall_seconds: float) -> ssl.SSLContext:
    """The context for callers' connections, which fail if a caller stalls for that long."""

    class Socket(ssl.SSLSocket):
        # gunicorn turns timeouts off. A plain socket still obeys the kernel's timeout, but a TLS one would hang.
        def settimeout(self, seconds: float | None) -> None:
            super().settimeout(stall_seconds if seconds is None else seconds)

        def setblocking(self, blocks: bool) -> None:
            self.settimeout(None if blocks else 0)

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.sslsocket_class = Socket
    try:
        context.load_cert_chain(certificate, key, password="")  # with None, OpenSSL would prompt for one
    except OSError:
        reason = f"[{certificate}] and [{key}] are not a certificate and its key."
        raise InputError(f"{reason} Give --tls-cert and --tls-key as PEM files, with no password.") from None
    return context
