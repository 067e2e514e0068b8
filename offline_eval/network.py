"""Refuse the network in a process of our own."""

import os
import socket
import sys
from typing import Any

from offline_eval.errors import NetworkRefusedError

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
