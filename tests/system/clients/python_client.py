"""The Python client, against the scheduler that the environment names. Its pool has the node n1, of two cores."""

import os
import unittest
from datetime import datetime, timedelta, timezone
from unittest import mock

import blomers

PATIENCE = 60


class Pool(unittest.TestCase):
    def setUp(self):
        self.pool = self.enterContext(blomers.Client())


class Jobs(Pool):
    def test_runs_a_program_with_our_environment_and_no_dispatcher_at_hand(self):
        os.environ["FLAVOUR"] = "a 'b' $c"
        job = self.pool.submit(["sh", "-c", 'echo "$FLAVOUR $X $1 $PWD"', "sh", "é *"], env={"X": "1"}, cores=2)
        self.assertTrue(self.pool.wait(job, PATIENCE).succeeded)
        self.assertEqual(self.pool.logs(job), f"a 'b' $c 1 é * {os.getcwd()}\n")

    def test_leaves_behind_the_variables_of_our_login_and_no_others(self):
        with mock.patch.dict(os.environ, XDG_DATA_DIRS="kept", XDG_SESSION_CLASS="ours", JOURNAL_STREAM="ours"):
            sent = blomers.client._portable_environment()
        self.assertEqual(sent["XDG_DATA_DIRS"], "kept")
        self.assertFalse({"XDG_SESSION_CLASS", "JOURNAL_STREAM", "HOME"} & sent.keys())

    def test_gives_a_failed_job(self):
        self.assertEqual(self.pool.wait(self.pool.submit("exit 3", name="bad").name, PATIENCE).state, "failed")


class Questions(Pool):
    def test_lists_nodes(self):
        self.assertIn(("n1", "ok", 2), [(node.name, node.status, node.cores) for node in self.pool.nodes()])

    def test_forecasts(self):
        forecast = self.pool.forecast("n1", "memory.available_bytes", horizon=60)
        self.assertAlmostEqual(forecast.mean / 2**30, 16, delta=1)

    def test_tells_the_expected_end(self):
        (job,) = self.pool.submit_jobs([{"name": "r", "start": "+1h", "tasks": [{"name": "t", "estimate": "1h"}]}])
        left = self.pool.expected_end(job).expected - datetime.now(timezone.utc)
        self.assertAlmostEqual(left, timedelta(hours=2), delta=timedelta(minutes=5))
        with self.assertRaises(TimeoutError):
            self.pool.wait(job, 0.05)
        self.pool.cancel(job)
        self.assertEqual(self.pool.wait(job, PATIENCE).state, "cancelled")

    def test_says_what_is_wrong(self):
        with self.assertRaisesRegex(blomers.Error, "cores"):
            self.pool.submit("true", cores="many")
        pin_of_another_pool = f"blomers1-{'0' * 64}-{'0' * 32}"
        if "/" not in self.pool.server:
            with self.assertRaisesRegex(blomers.Error, "not from this scheduler's pool"):
                blomers.Client(token=pin_of_another_pool).nodes()


if __name__ == "__main__":
    unittest.main()
