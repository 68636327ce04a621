"""A scheduler and its standby, remembered in the same file as the blomers command uses."""

from __future__ import annotations

import contextlib
import json
import os
import tempfile
from pathlib import Path

from .records import Json


def _state_folder() -> Path:
    state = Path(os.environ.get("XDG_STATE_HOME", ""))
    if state.is_absolute():
        return state / "blomers"
    return Path("/var/lib/blomers") if os.geteuid() == 0 else Path.home() / ".local/state/blomers"


class KnownPair:
    """What has been learned through the one address that was given."""

    def __init__(self, given: str, is_socket: bool) -> None:
        self._given, self._is_socket = given, is_socket
        self._file = _state_folder() / "pairs" / (given.replace("/", "%") + ".json")
        self._known: Json | None = None
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            stored = json.loads(self._file.read_text(encoding="utf-8"))
            self._known = {"pair": stored["pair"], "named": stored["named"]}

    @property
    def failover_time(self) -> float:
        """How long to wait for a new primary; 0 unless there is a standby."""
        if not self._known:
            return 0
        return 20 if self._known["pair"]["automatic"] else 3

    def addresses(self, has_identity: bool) -> list[str]:
        """The likeliest primary first."""
        found = []
        for member in self._known["pair"]["members"] if self._known else []:
            if self._known and member["id"] == self._known["named"]:
                found.append(self._given)
            elif self._is_socket and "socket" in member:
                found.append(member["socket"])
            elif "address" in member and (has_identity or not self._is_socket):
                found.append(member["address"])
        return found if self._given in found else [*found, self._given]

    def question(self) -> Json:
        """The params of site.schedulers."""
        return {key: self._known["pair"][key] for key in ("term", "proof")} if self._known else {}

    def learn(self, address: str, answer: Json) -> bool:
        """Takes an answer to site.schedulers. False if that scheduler is not to be used."""
        pair, known = answer.get("pair"), self._known
        is_same = bool(pair and known and pair["id"] == known["pair"]["id"])
        if known and pair and is_same and pair["term"] < known["pair"]["term"]:
            return bool(answer["role"] == "standby")
        if address == self._given:
            self._remember({"pair": pair, "named": answer["member"]} if pair else None)
        elif known and is_same:
            self._remember({"pair": pair, "named": known["named"]})
        else:
            return bool(known and any(each["id"] == answer.get("member") for each in known["pair"]["members"]))
        return True

    def _remember(self, known: Json | None) -> None:
        if known == self._known:
            return
        self._known = known
        with contextlib.suppress(OSError):  # with no folder to write to, memory has to do
            if known is None:
                self._file.unlink()
                return
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=self._file.parent, delete=False, encoding="utf-8") as draft:
                json.dump(known, draft)
            os.replace(draft.name, self._file)
