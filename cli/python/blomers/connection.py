"""JSON-RPC to a scheduler, which is found and trusted as the blomers command does it."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import select
import socket
import ssl
import time
from pathlib import Path
from typing import Any, cast

from .pair import KnownPair
from .records import Json

SCHEDULER_PORT = 7471
UNAVAILABLE = -32003
_UNKNOWN_METHOD = -32601
_PROBE_PERIOD = 2.0


class Error(Exception):
    """`code` is the protocol's. With UNAVAILABLE, the same call may succeed later."""

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


class _NotDone(Error):
    """There was no primary to take the call, so it is safe to repeat."""


def _xdg_folder(variable: str, default: str) -> Path:
    folder = Path(os.environ.get(variable, ""))
    return (folder if folder.is_absolute() else Path.home() / default) / "blomers"


def _membership() -> Json | None:
    file = _xdg_folder("XDG_CONFIG_HOME", ".config") / "membership.json"
    if not file.exists():
        return None
    membership: Json = json.loads(file.read_text(encoding="utf-8-sig"))
    if membership["version"] > 1:
        raise Error(f"{file}: it is from a newer blomers; upgrade this one")
    return membership


def default_address() -> str:
    if named := os.environ.get("BLOMERS_SERVER"):
        return named
    if membership := _membership():
        return str(membership["scheduler"])
    for folder in _xdg_folder("XDG_STATE_HOME", ".local/state"), Path("/var/lib/blomers"):
        if os.access(folder / "scheduler/control.sock", os.F_OK):
            return str(folder / "scheduler/control.sock")
    return f"127.0.0.1:{SCHEDULER_PORT}"


def is_socket_path(address: str) -> bool:
    return "/" in address or address.endswith(".sock")


def _host_and_port(address: str) -> tuple[str, int]:
    with_port = re.fullmatch(r"(\[.*\]|[^:]*):(\d+)", address)
    host, port = (with_port[1], int(with_port[2])) if with_port else (address, SCHEDULER_PORT)
    return host.strip("[]").lower(), port


def _der_element(data: bytes, start: int) -> tuple[int, int]:
    """Where the content of the element at `start` begins and ends."""
    length, content = data[start + 1], start + 2
    if length >= 0x80:
        content += length - 0x80
        length = int.from_bytes(data[start + 2:content], "big")
    return content, content + length


def _key_fingerprint(certificate: str) -> str:
    data = ssl.PEM_cert_to_DER_cert(certificate)
    start = _der_element(data, _der_element(data, 0)[0])[0]
    for _ in "version", "serial", "algorithm", "issuer", "validity", "subject":
        start = _der_element(data, start)[1]
    return hashlib.sha256(data[start:_der_element(data, start)[1]]).hexdigest()


def _tls_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False  # the pool's authority vouches for a role, not for a name
    return context


def _token_context(endpoint: tuple[str, int], token: str, timeout: float) -> ssl.SSLContext:
    """A token names the authority's key. A first connection only fetches the certificate that has it."""
    parts = re.fullmatch(r"blomers1-([0-9a-f]{64})-[0-9a-f]{32}", token)
    if not parts:
        raise Error('that is not a whole token; "blomers tokens create" makes one')
    untrusting = _tls_context()
    untrusting.verify_mode = ssl.CERT_NONE
    with untrusting.wrap_socket(socket.create_connection(endpoint, timeout)) as probe:
        # This call is public only from Python 3.13.
        chain = [each.public_bytes() for each in cast(Any, probe)._sslobj.get_unverified_chain()]
    for certificate in chain:
        if _key_fingerprint(certificate) == parts[1]:
            context = _tls_context()
            context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # after a rotation it is not a root
            context.load_verify_locations(cadata=certificate)
            return context
    raise Error("the token is not from this scheduler's pool")


def _membership_context(membership: Json) -> ssl.SSLContext:
    context = _tls_context()
    context.load_verify_locations(cadata=membership["authority"])
    with open(os.memfd_create("key"), "w", encoding="ascii") as file:  # ssl reads a key only from a file
        print(membership["private_key"], membership["certificate"], sep="\n", file=file, flush=True)
        context.load_cert_chain(f"/proc/self/fd/{file.fileno()}")
    return context


def _connect(address: str, token: str, membership: Json | None, timeout: float) -> socket.socket:
    if is_socket_path(address):
        local = socket.socket(socket.AF_UNIX)
        local.settimeout(timeout)
        local.connect(address)
        return local
    endpoint = _host_and_port(address)
    if token:
        context = _token_context(endpoint, token, timeout)
    elif membership:
        context = _membership_context(membership)
    else:
        return socket.create_connection(endpoint, timeout)
    secure = context.wrap_socket(socket.create_connection(endpoint, timeout))
    if (("organizationalUnitName", "scheduler"),) not in cast(Json, secure.getpeercert())["subject"]:
        secure.close()
        raise Error(f"{address} belongs to the pool, but is not its scheduler")
    return secure


def _known_pair(address: str) -> KnownPair:
    if is_socket_path(address):
        return KnownPair(os.path.abspath(address), is_socket=True)
    host, port = _host_and_port(address)
    return KnownPair(f"[{host}]:{port}" if ":" in host else f"{host}:{port}", is_socket=False)


def _membership_for(address: str) -> Json | None:
    membership = None if is_socket_path(address) else _membership()
    addresses = _known_pair(membership["scheduler"]).addresses(has_identity=True) if membership else []
    return membership if any(_host_and_port(each) == _host_and_port(address) for each in addresses) else None


class Connection:
    """Connects when it is first used, and again after a failure. Each thread needs its own.

    If the scheduler has a standby, it goes to whichever of the two is the primary.
    """

    def __init__(self, address: str, token: str, timeout: float) -> None:
        self._address, self._token, self._timeout = address, token, timeout
        self._pair = _known_pair(address)
        self._socket: socket.socket | None = None
        self._connected_to = address
        self._asked_at = 0.0

    def call(self, method: str, params: Json) -> Json:
        give_up = time.monotonic() + self._pair.failover_time
        while True:
            try:
                return self._call_once(method, params)
            except _NotDone:
                if time.monotonic() >= give_up:
                    raise
            time.sleep(0.2)

    def _call_once(self, method: str, params: Json) -> Json:
        try:
            if self._socket is not None and _was_closed(self._socket):
                self.close()
            if self._socket is None:
                self._socket, self._connected_to = self._find_primary()
            elif not self._pair.failover_time and time.monotonic() > self._asked_at + _PROBE_PERIOD:
                self._ask_role(self._socket, self._connected_to)  # a standby may have joined
            return self._call_connected(self._socket, method, params)
        except ssl.SSLCertVerificationError as failure:
            raise Error(f"{self._address} is not trusted: {failure.verify_message}") from failure
        except OSError as failure:
            kind = _NotDone if self._socket is None else Error
            self.close()
            raise kind(f"cannot reach the scheduler at {self._address}: {failure}", UNAVAILABLE) from failure
        except BaseException:
            self.close()  # after Ctrl-C, its answer would be taken for the next call's
            raise

    def _call_connected(self, stream: socket.socket, method: str, params: Json) -> Json:
        _send(stream, method, params)
        give_up = time.monotonic() + self._timeout
        # A silent primary may only be busy, so it is left only once another has taken its place.
        while self._pair.failover_time and not _is_readable(stream, _PROBE_PERIOD):
            if time.monotonic() >= give_up or self._is_replaced():
                raise ConnectionError("it has fallen silent")
        try:
            return _receive(stream)
        except Error as failure:
            if failure.code == UNAVAILABLE and self._ask_role(stream, self._connected_to) == "standby":
                raise _NotDone(str(failure), UNAVAILABLE) from None
            raise

    def _addresses(self) -> list[str]:
        return self._pair.addresses(has_identity=bool(self._token))

    def _find_primary(self) -> tuple[socket.socket, str]:
        """Failing that, a standby, which relays calls."""
        standby: tuple[socket.socket, str] | None = None
        failures: list[Exception] = []
        for address in self._addresses():
            try:
                stream, role = self._open(address)
            except (OSError, Error) as failure:
                failures.append(failure)
                continue
            if standby:
                standby[0].close()
            if role == "primary":
                return stream, address
            standby = stream, address
        if standby is None:
            raise failures[0]
        return standby

    def _is_replaced(self) -> bool:
        for address in set(self._addresses()) - {self._connected_to}:
            with contextlib.suppress(OSError, Error):
                stream, role = self._open(address)
                stream.close()
                return role == "primary"
        return False

    def _open(self, address: str) -> tuple[socket.socket, str]:
        membership = None if self._token else _membership_for(self._address)
        patience = _PROBE_PERIOD if len(self._addresses()) > 1 else self._timeout
        stream = _connect(address, self._token, membership, patience)
        try:
            if self._token:
                _exchange(stream, "auth", {"token": self._token})
            role = self._ask_role(stream, address)
        except BaseException:
            stream.close()
            raise
        stream.settimeout(self._timeout)
        return stream, role

    def _ask_role(self, stream: socket.socket, address: str) -> str:
        self._asked_at = time.monotonic()
        try:
            answer = _exchange(stream, "site.schedulers", self._pair.question())
        except Error as failure:
            if failure.code != _UNKNOWN_METHOD:
                raise
            answer = {"role": "primary"}
        if not self._pair.learn(address, answer):
            raise ConnectionError("it is no longer this site's primary")
        return str(answer["role"])

    def close(self) -> None:
        if self._socket is not None:
            self._socket.close()
        self._socket = None


def _was_closed(idle: socket.socket) -> bool:
    """The scheduler sends nothing unasked, but closes a connection that is idle for five minutes."""
    return _is_readable(idle, 0)


def _is_readable(stream: socket.socket, timeout: float) -> bool:
    poller = select.poll()
    poller.register(stream, select.POLLIN)
    return bool(poller.poll(timeout * 1000))


def _exchange(stream: socket.socket, method: str, params: Json) -> Json:
    _send(stream, method, params)
    return _receive(stream)


def _send(stream: socket.socket, method: str, params: Json) -> None:
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    stream.sendall(json.dumps(request).encode() + b"\n")


def _receive(stream: socket.socket) -> Json:
    with stream.makefile("rb") as reader:
        line = reader.readline()
    if not line.endswith(b"\n"):
        raise ConnectionError("it closed the connection")
    answer = json.loads(line)
    if "error" in answer:
        raise Error(answer["error"]["message"], answer["error"]["code"])
    return cast(Json, answer["result"])
