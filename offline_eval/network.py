"""Refuse the network in a process of our own."""

import os
import socket
import sys
from typing import Any

from offline_eval.errors import RunError

_LOOKUPS = {"socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"}
_TRAFFIC = {"socket.connect", "socket.sendto", "socket.sendmsg"}


def refuse_network() -> None:
    """An audit hook cannot be removed, so never call this inside a host program."""
    os.environ["HF_HUB_OFFLINE"] = "1"
    sys.addaudithook(_refuse)


def _refuse(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _LOOKUPS or (
        event in _TRAFFIC and arguments[0].family in (socket.AF_INET, socket.AF_INET6)
    ):
        raise RunError("Something tried to use the network during an evaluation. It was refused.")
