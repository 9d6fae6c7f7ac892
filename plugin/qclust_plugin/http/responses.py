"""Reading the engine's HTTP responses."""

import re
from http.client import HTTPException, HTTPResponse

MAX_HEAD_BYTES = 1 << 20  # the engine may send a Warning header for each deprecated thing in a request

_STATUS_LINE = re.compile(r"HTTP/1\.([01]) ([1-5]\d\d)\b")


class Response(HTTPResponse):
    """Python's HTTPResponse, with our own reader of the status line and headers. Python's is an e-mail parser, which
    adds a tenth to the time of a relayed search, and fails on more than 100 headers."""

    def read_head(self, method: str) -> tuple[int, list[tuple[str, str]]]:
        """The status and headers. The body can then be read as usual."""
        status = 100
        while status < 200:  # an interim response has the real one behind it
            first, *lines = self._head_lines()
            if not (start := _STATUS_LINE.match(first)):
                raise HTTPException
            is_1_0, status = start[1] == "0", int(start[2])
        headers = [(name, value.strip()) for name, _, value in (line.partition(":") for line in lines)]
        framing = {name.lower(): value.lower() for name, value in headers}
        has_body = method != "HEAD" and status not in (204, 304)
        length = framing.get("content-length", "")
        self.chunked, self.chunk_left = has_body and framing.get("transfer-encoding") == "chunked", None
        self.length = 0 if not has_body else int(length) if length.isdecimal() and not self.chunked else None
        ends_by_closing = self.length is None and not self.chunked
        self.will_close = ends_by_closing or is_1_0 or "close" in framing.get("connection", "")
        return status, headers

    def _head_lines(self) -> list[str]:
        lines: list[str] = []
        room = MAX_HEAD_BYTES
        while (line := self.fp.readline(room)).endswith(b"\n"):
            if not (text := line.decode("latin-1").rstrip()):
                return lines or [""]
            lines.append(text)
            room -= len(line)
        raise HTTPException
