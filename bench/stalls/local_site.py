"""A real scheduler and agent in a scratch folder, and a dispatcher that only pretends to run its orders."""
import json
import os
import re
import resource
import socket
import sqlite3
import subprocess
import time
from collections import deque
from contextlib import closing
from pathlib import Path
from typing import Any, Callable, Optional

Json = dict[str, Any]

CORES = 65
PATIENCE = 25.0  # seconds
MEMORY_CAP = 3 << 30  # so that a scheduler that runs away spares the machine


def await_true(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"not ready in {PATIENCE:.0f} s")
        time.sleep(0.05)


class Client:
    def __init__(self, path: Path) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(str(path))
        self.lines = self.socket.makefile("rb", buffering=1 << 20)
        self.orders: deque[Json] = deque()

    def send(self, method: str, **params: Any) -> None:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self.socket.sendall(json.dumps(request).encode() + b"\n")

    def receive(self) -> Json:
        line = self.lines.readline()
        if not line:
            raise ConnectionError("the scheduler hung up")
        message: Json = json.loads(line)
        self.orders.extend(message.get("params", {}).get("orders", []))
        return message

    def call(self, method: str, **params: Any) -> Json:
        self.send(method, **params)
        while "id" not in (answer := self.receive()):
            pass
        if "error" in answer:
            raise ConnectionError(answer["error"]["message"])
        result: Json = answer["result"]
        return result

    def take_orders(self) -> list[Json]:
        """Waits for at least one."""
        while not self.orders:
            self.receive()
        orders = list(self.orders)
        self.orders.clear()
        return orders

    def report_done(self, orders: list[Json]) -> None:
        end = {"outcome": "exited", "exit": 0, "started": time.time(), "real_seconds": 0.01}
        self.call("dispatch.report", reports=[{"attempt": f"{o['folder']}/{o['attempt']}", **end} for o in orders])


class Site:
    def __init__(self, programs: Path, folder: Path) -> None:
        self.programs = programs
        self.folder = folder
        self.control = folder / "scheduler" / "control.sock"
        self.processes: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> "Site":
        proc = self.folder / "machine" / "proc"
        proc.mkdir(parents=True)
        (proc / "stat").write_text("".join(f"cpu{n} 0 0 0 10000 0 0 0 0 0 0\n" for n in [" ", *range(CORES)]))
        (proc / "meminfo").write_text("".join(f"Mem{n}: 268435456 kB\n" for n in ["Total", "Free", "Available"]))
        try:
            self.start_agent()
            self.start_scheduler()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes:
            process.kill()
            process.wait()

    def start(self, name: str, *arguments: str) -> subprocess.Popen[bytes]:
        with (self.folder / f"{name}.log").open("w") as log:
            program = self.programs / f"blomers-{name}"
            process = subprocess.Popen([program, "--listen", "127.0.0.1:0", "--state-dir", name, *arguments],
                                       cwd=self.folder, stderr=log)
        self.processes.append(process)
        resource.prlimit(process.pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        await_true(lambda: self.address_of(name))
        return process

    def address_of(self, name: str) -> Optional[str]:
        found = re.search(r"listening on .*?(127\.0\.0\.1:\d+)", (self.folder / f"{name}.log").read_text())
        return found[1] if found else None

    def start_agent(self) -> None:
        usage = subprocess.run([self.programs / "blomers-agent", "--help"], capture_output=True, text=True).stdout
        dedicated = ["--dedicated"] if "--dedicated" in usage else []  # the first release has no such flag
        self.start("agent", "--name", "n1", "--root", "machine", "--resources", "cpu,memory", *dedicated)

    def start_scheduler(self) -> None:
        self.scheduler = self.start("scheduler", "--agent", self.address_of("agent") or "")
        self.client = Client(self.control)
        await_true(lambda: [n for n in self.client.call("schedule.get")["nodes"] if n["cores"] == CORES])

    def dispatcher(self) -> Client:
        client = Client(self.control)
        client.call("dispatch.attach", name="bench", claimant="1 bench local", host="bench", spool=str(self.folder))
        return client

    def submit(self, jobs: list[Json]) -> int:
        """Gives the ID of the first."""
        first: int = self.client.call("jobs.submit", jobs=jobs, directory="/")["jobs"][0]["id"]
        return first

    def await_plan(self) -> None:
        self.client.call("schedule.status", wait=True)

    def command(self, *words: str) -> None:
        try:
            done = subprocess.run([self.programs / "blomers", *words, "--server", self.control], timeout=PATIENCE,
                                  stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        except subprocess.TimeoutExpired as expired:
            raise TimeoutError(f"none in {PATIENCE:.0f} s") from expired
        if done.returncode != 0:
            raise ConnectionError(done.stderr.strip())

    def multiply_history(self, count: int, changes: dict[str, dict[str, str]]) -> None:
        """Restarts the scheduler with `count` more copies of each table's first row, which is far quicker than
        running so many tasks. `changes` has SQL for the columns that differ, in which n counts from 1."""
        self.scheduler.terminate()
        self.scheduler.wait()
        with closing(sqlite3.connect(self.folder / "scheduler" / "scheduler.db")) as database, database:
            for table, changed in changes.items():
                names = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
                columns = ", ".join(changed.get(name, f'"{name}"') for name in names)
                database.execute(f"INSERT OR IGNORE INTO {table} WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL"
                                 f" SELECT n + 1 FROM numbers WHERE n < {count})"
                                 f" SELECT {columns} FROM numbers, (SELECT * FROM {table} LIMIT 1)")
        self.start_scheduler()

    def megabytes(self, field: str = "VmHWM") -> float:
        status = Path(f"/proc/{self.scheduler.pid}/status").read_text()
        return int(status.split(field + ":")[1].split()[0]) * 1024 / 1e6

    def forget_peak(self) -> None:
        Path(f"/proc/{self.scheduler.pid}/clear_refs").write_text("5")

    def loop_seconds(self) -> float:
        """The processor time of the scheduler's main thread, which is its event loop."""
        fields = Path(f"/proc/{self.scheduler.pid}/task/{self.scheduler.pid}/stat").read_text().rsplit(")")[-1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
