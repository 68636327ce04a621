"""A client of a blomers scheduler.

    with blomers.Client() as pool:
        job = pool.submit(["python3", "train.py"], cores=4)
        print(pool.wait(job).state, pool.logs(job))
"""

from .client import Client
from .connection import Error
from .records import ExpectedEnd, Forecast, Job, Node

__all__ = ["Client", "Error", "ExpectedEnd", "Forecast", "Job", "Node"]
