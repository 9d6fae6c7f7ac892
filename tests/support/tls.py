"""Certificates for loopback, made by openssl."""

import shutil
import subprocess
from types import SimpleNamespace

import pytest


def certificates(folder):
    """A server's `certificate` and `key`, and their `authority`, which like Elasticsearch's lacks keyUsage."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is needed to make a certificate")
    new = "openssl req -x509 -config /dev/null -newkey rsa:2048 -nodes"
    authority = "-subj /CN=authority -addext basicConstraints=critical,CA:true -keyout ca.key -out ca.pem"
    server = "-subj /CN=server -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    for command in f"{new} {authority}", f"{new} {server} -CA ca.pem -CAkey ca.key":
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return SimpleNamespace(authority=folder / "ca.pem", certificate=folder / "cert.pem", key=folder / "key.pem")
