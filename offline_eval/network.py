"""Refuse the network in a process of our own."""

import contextlib
import ipaddress
import os
import socket
import sys
import urllib.parse
from typing import Any

from offline_eval.errors import InputError, NetworkRefusedError

_LOOKUPS = {f"socket.get{name}" for name in ("addrinfo", "hostbyname", "hostbyaddr", "nameinfo")}
# For sockets that were inherited, or made before the guard.
_TRAFFIC = {"socket.bind", "socket.connect", "socket.sendto", "socket.sendmsg"}
_INTERNET = (socket.AF_INET, socket.AF_INET6)


def refuse_network() -> None:
    """An audit hook cannot be removed, so never call this inside a host program."""
    os.environ["HF_HUB_OFFLINE"] = "1"
    sys.addaudithook(_refuse)


def _refuse(event: str, arguments: tuple[Any, ...]) -> None:
    if (
        event in _LOOKUPS
        or (event == "socket.__new__" and arguments[1] in _INTERNET)
        or (event in _TRAFFIC and arguments[0].family in _INTERNET)
    ):
        raise NetworkRefusedError(
            "Something tried to use the network during an evaluation. It was refused."
        )


def check_private(address: str, is_trusted: bool) -> None:
    """Refuse a Dask address to which text would travel in the clear."""
    scheme, _, place = address.rpartition("://")
    if is_trusted or scheme in ("tls", "wss", "inproc"):
        return
    with contextlib.suppress(ValueError):
        host = urllib.parse.urlsplit(f"//{place}").hostname or ""
        if host == "localhost" or ipaddress.ip_address(host).is_loopback:
            return
    raise InputError(
        f"{address} is not this machine's loopback address, and your text would travel there "
        "unencrypted. Use Dask's tls://, or pass `trusted_network=True` if nobody else can listen."
    )
