"""The real English model, and a chat server that misbehaves on request."""

import json
import threading
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

import pytest

from qclust import InputError
from qclust.encoders.loading import encoder_of
from support.http import serving

# Three topics in which no two texts share a word that counts.
PARAPHRASES = [
    "The parcel never arrived",
    "Still waiting on my shipment",
    "Courier lost our package",
    "Delivery is overdue by weeks",
    "I forgot my password",
    "Locked out, cannot sign in",
    "Login credentials rejected",
    "Unable to authenticate to this account",
    "Please refund me",
    "I want my money back",
    "Reimburse that payment",
    "Can you reverse the charge",
]
MEANINGS = [set(range(4)), set(range(4, 8)), set(range(8, 12))]


@cache
def english():
    try:
        return encoder_of("english")
    except InputError as error:
        pytest.skip(str(error))


class Chat(BaseHTTPRequestHandler):
    """The first part of the path names what to do."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.seen.append(SimpleNamespace(path=self.path, headers=dict(self.headers), body=body))
        numbers = [json.loads(line)["number"] for line in body["messages"][-1]["content"].split("\n")]
        match self.path.split("/")[1]:
            case "v1":
                lines = "\n".join(f"{number}: **Name {number}**" for number in numbers)
                self.says(f"<think>\n99: Hmm\n</think>Here you are:\n{lines}")
            case "chatty":
                self.says("What lovely clusters.")
            case "skips":
                self.says("1: Cars\n3: Cats")
            case "html":
                self.reply(200, b"<html>\x1b[2J</html>")
            case "refuses":
                self.reply(401, f"Incorrect key {self.headers['Authorization'][:-2]}".encode())
            case "echoes":
                self.reply(500, f"No model for {self.headers['Authorization']}".encode())
            case "moved":
                self.reply(307, b"", Location="/v1/chat/completions")
            case "endless":
                self.reply(200, b" " * 3_000_000)
            case "drips":
                self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Wait: ")
                while not self.over.wait(0.05):
                    self.wfile.write(b".")

    def says(self, content):
        self.reply(200, json.dumps({"choices": [{"message": {"content": content}}]}).encode())

    def reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def chat_server():
    """Its `seen` lists the requests received."""
    state = {"seen": [], "over": threading.Event()}
    with serving(type("Chat", (Chat,), state)) as endpoint:
        vars(endpoint).update(state)
        yield endpoint
        state["over"].set()
