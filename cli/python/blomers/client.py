"""Submits jobs, waits for them, and asks about the pool."""

from __future__ import annotations

import os
import re
import secrets
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .connection import UNAVAILABLE, Connection, Error, default_address, is_socket_path
from .records import ExpectedEnd, Forecast, Job, Json, Node

JobReference = Job | int | str

# The variables of one login, machine or shell, as in planner/model/variables/login_variables.cpp.
_STAYS_BEHIND = re.compile(
    r"""HOME|USER|LOGNAME|SHELL|MAIL|HOST(NAME)?|TMPDIR|XDG_RUNTIME_DIR|(DBUS|SSH|SLURMD?)_.*|KRB5CCNAME
    |GPG_AGENT_INFO|(WAYLAND_)?DISPLAY|XAUTHORITY|(CUDA|ROCR|HIP)_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|ZE_AFFINITY_MASK
    |_|(OLD)?PWD|SHLVL|BLOMERS_(?!SERVER$).*|_BLOMERS_.*|XDG_(SESSION_.*|SEAT.*|VTNR)|SESSION_MANAGER|SUDO_.*
    |TMUX(_PANE)?|STY|WINDOW(ID)?|GPG_TTY|COLUMNS|LINES|INVOCATION_ID|JOURNAL_STREAM|NOTIFY_SOCKET|SYSTEMD_EXEC_PID""",
    re.VERBOSE,
)
_WAIT_PERIOD = 20.0


def _portable_environment() -> dict[str, str]:
    # Python holds bytes that are not UTF-8 as lone surrogates, which JSON cannot carry.
    return {
        name: value
        for name, value in os.environ.items()
        if name.isidentifier() and not _STAYS_BEHIND.fullmatch(name)
        and not re.search("[\udc80-\udcff]", value)
    }


def _umask() -> str:
    """Read without setting it, so that other threads are safe."""
    return Path("/proc/self/status").read_text(errors="replace").partition("Umask:")[2].split()[0]


class Client:
    """`server` is HOST:PORT or a socket's path. By default it and `token` are those of the blomers command.

    `program` is that command, which reads logs and runs jobs. Every failure raises an Error.
    """

    def __init__(self, server: str | None = None, token: str | None = None, program: str = "blomers") -> None:
        address = server or default_address()
        self.server = os.path.abspath(address) if is_socket_path(address) else address
        self._token = (token or os.environ.get("BLOMERS_TOKEN") or "").strip().lower()
        self._program = program
        self._connection = Connection(self.server, self._token, timeout=_WAIT_PERIOD + 40)

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def call(self, method: str, /, **params: Any) -> Json:
        """Any method of the scheduler's protocol."""
        return self._connection.call(method, params)

    def submit(
        self,
        command: str | Sequence[str | os.PathLike[str]],
        *,
        name: str | None = None,
        directory: str | os.PathLike[str] = ".",
        env: dict[str, str] | None = None,
        **task: Any,
    ) -> Job:
        """Queues shell text, or a program with its arguments, with our environment and `env`.

        `task` has a job file's attributes, such as cores=4, memory="8GiB", count=10 or time_limit="1h".
        """
        fields = {key.replace("_", "-"): value for key, value in task.items()}
        if isinstance(command, str):
            fields["command"] = command
        else:
            fields["args"] = [os.fspath(word) for word in command]
        variables = _portable_environment() | (env or {})
        job = {
            "name": name or "python",
            "tasks": [{"name": "task", **fields}],
            "env": [{"name": key, "value": value} for key, value in variables.items()],
            "complete-env": True,
            "umask": _umask(),
        }
        return self.submit_jobs([job], directory=directory)[0]

    def submit_jobs(self, jobs: Sequence[Json], *, directory: str | os.PathLike[str] = ".") -> list[Job]:
        """Queues all or none of the jobs of a JSON job file. Starts a dispatcher if they have none."""
        params = {"jobs": list(jobs), "directory": os.path.abspath(directory), "allow_namesakes": True}
        params["key"] = secrets.token_hex(16)  # so that a second try after a lost answer queues nothing new
        accepted = self._call_until(time.monotonic() + 10, "jobs.submit", params)
        queued = [self.job(each["id"]) for each in accepted["jobs"]]
        if any(job.json.get("attended") is False for job in queued):
            self._start_dispatcher()
        return queued

    def job(self, job: JobReference) -> Job:
        reference = job.id if isinstance(job, Job) else job
        return Job.from_json(self.call("jobs.get", job=reference, only_attempts_after=2**53))

    def jobs(self) -> list[Job]:
        return [Job.from_json(each) for each in self.call("jobs.list")["jobs"]]

    def expected_end(self, job: JobReference) -> ExpectedEnd | None:
        """None if the job has ended, or no plan can place it."""
        self.call("schedule.status", wait=True)
        return self.job(job).expected_end

    def wait(self, job: JobReference, timeout: float | None = None) -> Job:
        """Gives the job once it has ended, well or not. It outlasts a restart of the scheduler.

        Raises TimeoutError after `timeout` seconds.
        """
        give_up = time.monotonic() + (float("inf") if timeout is None else timeout)
        job_id = job.id if isinstance(job, Job) else self.job(job).id
        while True:
            period = min(max(give_up - time.monotonic(), 0), _WAIT_PERIOD)
            answer = self._call_until(give_up, "jobs.wait", {"jobs": [job_id], "timeout": period})
            if answer["over"]:
                return Job.from_json(answer["jobs"][0])
            if time.monotonic() >= give_up:
                raise TimeoutError(f"job {job_id} has not ended")

    def cancel(self, job: JobReference) -> None:
        self.call("jobs.cancel", job=self.job(job).id)

    def logs(self, job: JobReference, task: str | None = None) -> str:
        """The standard output of its tasks, or of one, so far. It comes from the nodes, not the scheduler."""
        words = [*self._command("logs"), str(self.job(job).id), *([task] if task else [])]
        done = self._run(words)
        if done.returncode != 0:
            raise Error(done.stderr.strip())
        return done.stdout

    def nodes(self) -> list[Node]:
        return [Node.from_json(each) for each in self.call("nodes.list")["nodes"]]

    def forecast(self, node: str, series: str = "cpu.used", horizon: float = 3600) -> Forecast | None:
        """Over the coming `horizon` seconds. None if the series has no history yet."""
        params = {"series": [series], "horizon": horizon}
        found = self.call("nodes.call", node=node, method="forecast", params=params)["series"][0]
        return Forecast(found["mean"], found["low"], found["high"]) if "mean" in found else None

    def _call_until(self, give_up: float, method: str, params: Json) -> Json:
        while True:
            try:
                return self._connection.call(method, params)
            except Error as failure:
                if failure.code != UNAVAILABLE or time.monotonic() >= give_up:
                    raise
            time.sleep(0.5)

    def _command(self, name: str) -> list[str]:
        return [self._program, name, "--server", self.server]

    def _run(self, words: list[str]) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                words, env=os.environ | {"BLOMERS_TOKEN": self._token}, stdin=subprocess.DEVNULL, capture_output=True,
                encoding="utf-8", errors="replace", check=False,
            )
        except OSError as failure:
            raise Error(f"cannot run {words[0]}: {failure.strerror}") from failure

    def _start_dispatcher(self) -> None:
        done = self._run([*self._command("dispatch"), "--background"])
        if done.returncode != 0:
            raise Error(f"the job is queued, but has no dispatcher: {done.stderr.strip()}")
