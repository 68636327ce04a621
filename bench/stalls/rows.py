"""Each row fills a fresh site, measures one thing, and gives the result in words."""
import json
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median
from typing import Any, Callable

from local_site import PATIENCE, Client, Json, Site


def job(name: str, task: str = "t", priority: int = 0, **fields: Any) -> Json:
    tasks = [{"name": task, "command": "true", "estimate": "1m", **fields}]
    return {"name": name, "priority": priority, "tasks": tasks}


def timed(action: Callable[[], object]) -> float:
    start = time.monotonic()
    action()
    return time.monotonic() - start


def in_ms(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms"


def typical(times: list[float]) -> str:
    return f"{in_ms(median(times))} (at most {in_ms(max(times))})"


def longest_wait_during(site: Site, action: Callable[[], object]) -> float:
    """Of another client, which asks a small question every 2 ms."""
    waits = [0.0]
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(action)
        while not running.done():
            waits.append(timed(lambda: site.client.call("service.info")))
            time.sleep(0.002)
        running.result()
    return max(waits)


def submit_small_jobs(site: Site, count: int) -> None:
    for first in range(0, count, 2000):
        site.submit([job(f"j{number}") for number in range(first, min(count, first + 2000))])


def make_finished_jobs(site: Site, count: int) -> None:
    dispatcher = site.dispatcher()
    first = site.submit([job("j")])
    dispatcher.report_done(dispatcher.take_orders())
    site.client.call("jobs.wait", jobs=[first])
    site.multiply_history(count - 1, {"jobs": {"id": "id + n", "name": "'j' || n", "ended": "ended + n / 1e6"}})


def logs(site: Site, shrink: int) -> str:
    """`blomers logs JOB TASK` on a job of 100,000 tasks"""
    count = 100_000 // shrink
    dispatcher = site.dispatcher()
    first = site.submit([job("large", count=count, cores=64)])
    order = dispatcher.take_orders()[0]
    site.client.call("jobs.hold", job=first)
    dispatcher.report_done([order])
    site.client.call("jobs.cancel", job=first)
    name = f"'t[' || (n % {count}) || ']'"
    site.multiply_history(count, {"runs": {"task": name}, "attempts": {"id": "id + n", "task": name}})
    (site.folder / order["folder"]).mkdir()
    (site.folder / order["folder"] / f"{order['attempt'] + 7}.out").write_text("hello\n")
    site.forget_peak()
    before = site.megabytes()
    wait = longest_wait_during(site, lambda: site.command("logs", "large", "t[7]"))
    return f"others wait {in_ms(wait)}; the scheduler grows by {site.megabytes() - before:.0f} MB"


def list_finished(site: Site, shrink: int) -> str:
    """jobs.list of 50,000 finished jobs"""
    make_finished_jobs(site, 50_000 // shrink)
    reader = Client(site.control)

    def read_all() -> None:
        reader.send("jobs.list", finished=50_000)
        # Parsing it would hold up this program's other thread.
        if reader.lines.readline().count(b'"state"') != 50_000 // shrink:
            raise ConnectionError("the list is not whole")

    return f"others wait {in_ms(longest_wait_during(site, read_all))}"


def change(site: Site, shrink: int) -> str:
    """submit, modify, cancel and retry of a job of 100,000 tasks that all differ"""
    tasks = [{"name": f"t{n}", "command": f"echo {n}", "estimate": "1m"} for n in range(100_000 // shrink)]
    file = site.folder / "large.json"
    file.write_text(json.dumps({"jobs": [{"name": "large", "tasks": tasks}]}))
    commands = [("submit", str(file)), ("modify", "large", "--priority", "3"), ("cancel", "large"), ("retry", "large")]
    waits = [longest_wait_during(site, partial(site.command, *words)) for words in commands]
    return "others wait " + ", ".join(map(in_ms, waits))


def urgent_start(site: Site, large: Json) -> str:
    """The large job's tasks take two cores each, and so leave one."""
    dispatcher = site.dispatcher()
    site.submit([large])
    dispatcher.take_orders()
    times: list[float] = []
    while len(times) < 7 and sum(times) < PATIENCE / 2:
        time.sleep(0.3)
        start = time.monotonic()
        small = site.submit([job(f"urgent{len(times)}", priority=10)])
        while not (orders := [order for order in dispatcher.take_orders() if order["job"] == small]):
            pass
        times.append(time.monotonic() - start)
        dispatcher.report_done(orders)
    return f"it starts after {typical(times)}; peak memory {site.megabytes():.0f} MB"


def urgent(site: Site, shrink: int) -> str:
    """a small urgent job beside 900,000 waiting tasks"""
    return urgent_start(site, job("large", count=900_000 // shrink, cores=2))


def names(site: Site, shrink: int) -> str:
    """the same beside 999,000 copies of a task with a name of 990 bytes"""
    return urgent_start(site, job("large", "n" * 990, count=999_000 // shrink, cores=2))


def place(site: Site, shrink: int) -> str:
    """a new job placed among 100,000 tasks"""
    dispatcher = site.dispatcher()
    site.submit([job(f"large{n}", count=10_000 // shrink, cores=1 + n % 4, estimate=f"{10 + n}m") for n in range(10)])
    dispatcher.take_orders()
    times: list[float] = []
    while len(times) < 9 and sum(times) < PATIENCE / 2:
        time.sleep(0.3)
        start = time.monotonic()
        site.submit([job(f"new{len(times)}")])
        site.await_plan()
        times.append(time.monotonic() - start)
    return f"it is planned after {typical(times)}"


def schedule(site: Site, shrink: int) -> str:
    """`blomers schedule` with a million tasks"""
    site.submit([job(f"large{n}", count=250_000 // shrink) for n in range(4)])
    return f"it takes {in_ms(timed(lambda: site.command('schedule')))}"


def small_jobs(site: Site, shrink: int) -> str:
    """50,000 one-task jobs, queued and then run"""
    count = 50_000 // shrink
    dispatcher = site.dispatcher()
    start = site.loop_seconds()
    submit_small_jobs(site, count)
    submitting = (site.loop_seconds() - start) / count
    marks = [(0, site.loop_seconds())]
    done = 0
    deadline = time.monotonic() + PATIENCE
    while done < count and time.monotonic() < deadline:
        orders = dispatcher.take_orders()
        dispatcher.report_done(orders)
        done += len(orders)
        if done - marks[-1][0] >= count / 5:
            marks.append((done, site.loop_seconds()))
    if done - marks[-1][0] >= count / 10 or len(marks) == 1:
        marks.append((done, site.loop_seconds()))
    costs = ", ".join(f"{(b[1] - a[1]) / (b[0] - a[0]) * 1000:.2f}" for a, b in zip(marks, marks[1:]))
    return (f"{done} ran; the loop's time for each: {submitting * 1000:.2f} ms to queue it, and by fifths {costs} ms"
            f" to run it; peak memory {site.megabytes():.0f} MB")


def jobs_finished(site: Site, shrink: int) -> str:
    """`blomers jobs --finished 100000` with as many finished jobs"""
    make_finished_jobs(site, 100_000 // shrink)
    return f"it takes {in_ms(timed(lambda: site.command('jobs', '--finished', '100000')))}"


def jobs_queued(site: Site, shrink: int) -> str:
    """`blomers jobs` with 100,000 queued jobs"""
    submit_small_jobs(site, 100_000 // shrink)
    site.await_plan()
    return f"it takes {in_ms(timed(lambda: site.command('jobs')))}"


ROWS: dict[str, Callable[[Site, int], str]] = {
    "logs": logs,
    "list": list_finished,
    "change": change,
    "urgent": urgent,
    "place": place,
    "schedule": schedule,
    "small-jobs": small_jobs,
    "jobs": jobs_queued,
    "jobs-finished": jobs_finished,
    "names": names,
}
